#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/model/origin.hpp"
#include "readers/jfr/chunk.hpp"

namespace stackpipe::jfr {

/// What a first pass over a recording shows.
struct Survey {
  struct EventType {
    std::uint64_t count = 0;
    bool has_stacks = false;
    bool has_duration = false;
    std::vector<Time> gaps{};  ///< A sample of the gaps between consecutive events of one thread.
  };

  std::map<std::string, EventType, std::less<>> types;  ///< The event types that occur, by name.
  Origin origin;
  std::optional<std::uint64_t> cut_at;
  std::set<std::int64_t> java_thread_ids;
  std::uint64_t undeclared_events = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t lost_bytes = 0;

  /// The sampling periods according to the recording's settings, or 0 if those do not give them.
  Time execution_period = 0;
  Time wall_period = 0;
  /// Each period of the execution samples, by its start time. Empty unless the period changes.
  std::map<Time, Time> changing_periods;
  /// async-profiler sampled both CPU time and wall time, and wrote both as execution samples.
  bool execution_is_mixed = false;
  bool has_default_state = false;       ///< async-profiler 3 and later mark CPU samples with STATE_DEFAULT.
  bool execution_is_wall_time = false;  ///< async-profiler sampled sleeping threads as well.
};

Survey survey_recording(const File& file, const Limits& limits);

/// Returns 0 if there are no gaps.
Time median_of(std::vector<Time> gaps);

/// Added to the OS thread id of a non-Java thread if that id could collide with a Java thread id.
inline constexpr std::int64_t system_thread_offset = 1'000'000'000;

}  // namespace stackpipe::jfr
