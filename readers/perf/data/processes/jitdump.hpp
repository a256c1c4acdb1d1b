#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <string>

#include "core/files/file.hpp"

namespace stackpipe::perf_data {

/// The functions that a JIT compiler wrote to its `jit-PID.dump`, in the order of the file.
class Jitdump {
 public:
  struct Function {
    std::uint64_t time = 0;
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::string name;
    std::string
        unwind_table{};  ///< In the format of `.eh_frame`, placed after the code at a multiple of 8 bytes.
  };

  /// A file that is no jitdump has no functions, and one that is cut off has those before the cut.
  Jitdump(File file, bool reads_unwind_tables);

  /// Whether its times are those of the clock that `perf record -k` names.
  [[nodiscard]] bool has_clock_times() const { return has_clock_times_; }

  /// The next function that was compiled or moved by `time`, if any.
  std::optional<Function> next_until(std::uint64_t time);

 private:
  void read_next();

  File file_;
  bool reads_unwind_tables_;
  std::uint64_t position_ = 0;
  bool has_clock_times_ = false;
  std::optional<Function> next_;
  /// Where the records of a function are in the file. 0 if there is none.
  struct Places {
    std::uint64_t load = 0;
    std::uint64_t unwinding = 0;
  };
  [[nodiscard]] Function function_at(Places places, std::uint64_t time, std::uint64_t start,
                                     std::uint64_t size) const;
  tsl::robin_map<std::uint64_t, Places> places_;  ///< By code index, so that a move can find its function.
};

}  // namespace stackpipe::perf_data
