#pragma once

#include <string>

namespace stackpipe {

/// $TMPDIR, else /tmp.
std::string usual_temporary_folder();

/// A private folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& parent = usual_temporary_folder());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string path(const std::string& name = "") const { return path_ + '/' + name; }

 private:
  std::string path_;
};

}  // namespace stackpipe
