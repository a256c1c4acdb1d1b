#pragma once

#include <string>

#include "core/files/file.hpp"
#include "core/files/publication.hpp"

namespace stackpipe {

/// A file that appears at its path whole, when it is published, or not at all. Until then it has no name, so
/// a run that fails or is killed leaves nothing behind. Standard output (`-`), other descriptors, pipes and
/// devices are written directly.
class PendingFile {
 public:
  explicit PendingFile(const std::string& path);

  [[nodiscard]] File& file() { return file_; }
  void add_to(Publication& publication) const {
    if (!target_.empty()) publication.add(file_, target_);
  }

 private:
  std::string target_;  ///< Empty where the file is written directly.
  File file_{-1, ""};
};

}  // namespace stackpipe
