#pragma once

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
  std::string target_;  ///< Empty where the file is written directly.
  File file_{-1, ""};
};

/// Puts a file that has no name at `path`, in one step, making any missing folders.
void publish_file(const File& unnamed, const std::string& path);

/// Removes a file that was published at `path`, if there is one.
void discard_file(const std::string& path);

}  // namespace stackpipe
