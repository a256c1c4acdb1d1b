#pragma once

#include <deque>
#include <string>

#include "readers/perf/data/processes/module_finder.hpp"

namespace stackpipe::perf_data {

/// The names that a JIT compiler wrote to `/tmp/perf-PID.map`, in lines of `START SIZE NAME`.
class PerfMap {
 public:
  PerfMap(const Module& module, const ModuleFinder& finder);

  [[nodiscard]] bool is_found() const { return !texts_.empty(); }

  /// The names of all functions that were ever at the address, in file order, as the map has no times.
  [[nodiscard]] std::vector<std::string_view> names_at(std::uint64_t address) const;

 private:
  struct Function {
    std::uint64_t start;
    std::uint64_t end;
    std::string_view name;
    std::size_t order;
    std::uint64_t reach = 0;  ///< The highest end address of this function and all before it.
  };

  void read(const std::string& path);

  std::deque<std::string> texts_;
  std::vector<Function> functions_;  ///< Sorted by start address.
};

}  // namespace stackpipe::perf_data
