#pragma once

#include <mutex>
#include <set>
#include <string>

#include "readers/perf/data/file/ordered_records.hpp"
#include "readers/perf/data/processes/modules.hpp"
#include "symbolizer/file_search.hpp"

namespace stackpipe::perf_data {

/// Gathers what a recording tells of each module's file, and finds the file by that. Any thread may use it.
class ModuleFinder {
 public:
  ModuleFinder(const FileSearch& search, const Recording& recording);

  /// The module must be a file, the vdso, the kernel or a kernel module.
  [[nodiscard]] ModuleFiles find(const Module& module) const;

  /// Where a process that still runs has the file that it calls `path`, which differs in a container. Empty
  /// if this run cannot look there.
  [[nodiscard]] std::string path_in_process(std::int32_t pid, std::string_view path) const;
  /// Whether the recording shows that its kernel is the one that runs here.
  [[nodiscard]] bool is_of_this_kernel(const std::string& build_id) const;

  [[nodiscard]] Binary::Host host() const { return host_; }
  [[nodiscard]] const Recording& recording() const { return recording_; }
  [[nodiscard]] const FileSearch& search() const { return search_; }

 private:
  [[nodiscard]] Binary binary_of(const Module& module) const;
  [[nodiscard]] bool has_several_files_at(const std::string& path) const;
  [[nodiscard]] bool was_replaced_while_recording(const Binary& binary) const;

  const FileSearch& search_;
  const Recording& recording_;
  Binary::Host host_ = Binary::Host::unknown;
  bool is_of_this_release_ = false;
  mutable std::once_flag scan_flag_;
  mutable std::set<std::string> shared_paths_;
};

/// Reads the build id from a file of ELF notes, as /sys has for the kernel and its modules. Empty if it has
/// none.
std::string build_id_in_notes(const std::string& path);

}  // namespace stackpipe::perf_data
