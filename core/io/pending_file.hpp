#pragma once

#include <filesystem>
#include <string>

#include "core/io/file.hpp"

namespace stackpipe {

/// A file that appears at its path whole, on `publish`, or not at all. Until then it has no name, so a run
/// that fails or is killed leaves nothing behind. Standard output (`-`), pipes and devices are written
/// directly. A symbolic link is followed, and a replaced file keeps its permissions.
class PendingFile {
 public:
  explicit PendingFile(const std::string& path);

  [[nodiscard]] File& file() { return file_; }
  void publish();

 private:
  void give_name(const std::string& name);

  std::filesystem::path target_;  ///< Empty where the file is written directly.
  File file_{-1, ""};
};

}  // namespace stackpipe
