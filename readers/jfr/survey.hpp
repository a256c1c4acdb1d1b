#pragma once

#include <map>
#include <optional>
#include <vector>

#include "readers/jfr/chunk.hpp"

namespace stackpipe::jfr {

/// What a first pass over a recording shows.
struct Survey {
  struct EventType {
    std::uint64_t count = 0;
    bool has_stacks = false;
    bool has_duration = false;
    std::vector<Time> gaps{};  ///< Between some of a thread's events.

    [[nodiscard]] Time median_gap() const;
  };

  std::map<std::string, EventType, std::less<>> types;  ///< Those that occur, by name.
  std::optional<std::uint64_t> cut_at;

  /// How long one sample of a type stands for, as the recording's settings say. 0 where they do not.
  Time execution_period = 0;
  Time wall_period = 0;
  /// If the period of execution samples changes within the recording: each period, by the time that it
  /// starts.
  std::map<Time, Time> changing_periods;
  /// async-profiler sampled both CPU time and wall time, and wrote both as execution samples.
  bool execution_is_mixed = false;
  bool has_default_state = false;       ///< From version 3, that state marks its samples of CPU time.
  bool execution_is_wall_time = false;  ///< async-profiler sampled sleeping threads as well.
};

Survey survey_recording(const File& file, const Limits& limits);

}  // namespace stackpipe::jfr
