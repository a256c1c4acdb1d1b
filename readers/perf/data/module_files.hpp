#pragma once

#include <string>

#include "readers/perf/data/modules.hpp"
#include "symbolizer/file_search.hpp"

namespace stackpipe::perf_data {

/// Finds the files of a recording's modules, and knows whether this machine's own may stand for them.
class ModuleFinder {
 public:
  /// `recorded_at` is when the recording was last written.
  ModuleFinder(FileSearch search, const FileHeader& header, std::int64_t recorded_at);

  /// For a file, the vdso, the kernel or one of its modules. Any thread may call it.
  [[nodiscard]] ModuleFiles find(const Module& module) const;

  /// Why the file that was found may not be the one that ran, or nothing.
  [[nodiscard]] std::string_view doubt_about(const Module& module, const ModuleFiles& files) const;

  /// Whether the recording may be of the kernel that runs here: by its build id, or else by its release.
  [[nodiscard]] bool may_be_of_this_kernel(const std::string& build_id) const;
  [[nodiscard]] bool is_of_other_host() const { return is_of_other_host_; }
  [[nodiscard]] const std::string& kernel_release() const { return header_.kernel_release; }
  [[nodiscard]] const FileSearch& search() const { return search_; }

 private:
  [[nodiscard]] std::string_view doubt_about_path(const Module& module) const;

  FileSearch search_;
  const FileHeader& header_;
  std::int64_t recorded_at_;
  bool is_of_other_host_ = false;
  bool is_of_other_release_ = false;
};

/// All of a file whose size is not known beforehand, as in /proc. Empty if it cannot be read.
std::string read_if_present(const std::string& path);

}  // namespace stackpipe::perf_data
