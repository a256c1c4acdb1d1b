#pragma once

#include <map>

#include "library/plan/settings.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {

struct WrittenFile {
  std::string path;
  std::string place;  ///< Of the option or the flag that names it.
  std::string role;   ///< Such as "the file of --report".
};

/// All that a run writes, but for what stays in memory.
std::vector<WrittenFile> files_written(const Pipeline& pipeline, const RunSettings& settings);

/// Who uses each file, so that nothing is written over something else that is needed.
class FileUses {
 public:
  void read(const std::string& path, const std::string& role);

  /// Takes all that a run writes, and throws a UsageError for a file that is in use. `whose` tells runs
  /// apart.
  void write(const Pipeline& pipeline, const RunSettings& settings, const std::string& whose = "");

 private:
  /// Returns a complaint, or nothing.
  std::string write(const std::string& path, const std::string& role);

  std::map<std::string, std::string> uses_;
};

}  // namespace stackpipe
