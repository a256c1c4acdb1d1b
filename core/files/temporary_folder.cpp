#include "core/files/temporary_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "core/files/file.hpp"
#include "core/files/paths.hpp"

namespace stackpipe {

std::string usual_temporary_folder() {
  const std::string chosen = environment_value("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

TemporaryFolder::TemporaryFolder(const std::string& parent) : path_(parent + "/stackpipe-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error("create a folder in", parent);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace stackpipe
