#pragma once

#include <deque>
#include <string>

#include "readers/perf/data/processes/module_finder.hpp"
#include "symbolizer/nested_ranges.hpp"

namespace stackpipe::perf_data {

/// The names that a JIT compiler wrote to `/tmp/perf-PID.map`, in lines of `START SIZE NAME`.
class PerfMap {
 public:
  PerfMap(const Module& module, const ModuleFinder& finder);

  [[nodiscard]] bool is_found() const { return !texts_.empty(); }

  /// The names of all functions that were ever at the address, in file order, as the map has no times.
  [[nodiscard]] std::vector<std::string_view> names_at(std::uint64_t address) const;

 private:
  void read(const std::string& path);

  std::deque<std::string> texts_;
  std::vector<std::string_view> names_;
  NestedRanges ranges_;  ///< Each is numbered by the index of its name.
};

}  // namespace stackpipe::perf_data
