#pragma once

#include <map>
#include <string>

#include "readers/perf/data/kallsyms.hpp"
#include "readers/perf/data/module_files.hpp"

namespace stackpipe::perf_data {

/// Names the addresses of a recording's kernel and its modules from a kallsyms file: one on `symbol_path`,
/// the copy in perf's cache, or that of the running kernel if it is the same one.
class KernelNames {
 public:
  KernelNames(const ModuleFinder& finder, const Module& kernel);

  [[nodiscard]] bool is_empty() const { return kallsyms_.is_empty(); }

  /// Empty if it has no name.
  [[nodiscard]] std::string_view name_at(const Site& site) const;

  [[nodiscard]] const std::string& advice() const { return advice_; }
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  void read_running_kernel(const ModuleFinder& finder, const Module& kernel);

  Kallsyms kallsyms_{""};
  std::uint64_t shift_ = 0;  ///< From a recorded address to the same place in `kallsyms_`.
  std::map<std::string, std::uint64_t, std::less<>>
      module_starts_;  ///< In `kallsyms_`, where they are known.
  std::string advice_ = "no symbol covers these addresses";
  std::string doubt_;
};

}  // namespace stackpipe::perf_data
