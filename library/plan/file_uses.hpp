#pragma once

#include <map>

#include "library/plan/settings.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {

struct WrittenFile {
  std::string path;
  std::string place;  ///< The place of the option or flag that names the file.
  std::string role;   ///< Such as "the file of --report".
};

/// Returns the files that a run writes. Outputs in memory are not included.
std::vector<WrittenFile> files_written(const Pipeline& pipeline, const RunSettings& settings);

/// Tracks what each file is used for, so that no output overwrites a file that is needed.
class FileUses {
 public:
  void read(const std::string& path, const std::string& role);

  /// Registers the files that a run writes, and throws a UsageError for one that is in use. `whose` names the
  /// run in messages.
  void write(const Pipeline& pipeline, const RunSettings& settings, const std::string& whose = "");

 private:
  /// Returns an error message, or "" if the file is free.
  std::string write(const std::string& path, const std::string& role);

  std::map<std::string, std::string> uses_;
};

}  // namespace stackpipe
