#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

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

  std::map<std::string, EventType, std::less<>> types;  ///< Those that occur, by name.
  std::optional<std::uint64_t> cut_at;
  std::set<std::int64_t> java_thread_ids;
  std::uint64_t undeclared_events = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t lost_bytes = 0;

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

/// Returns 0 if there are no gaps.
Time median_of(std::vector<Time> gaps);

/// A thread outside Java has only the system's id, which may be the Java id of another. This is then added to
/// it.
inline constexpr std::int64_t system_thread_offset = 1'000'000'000;

}  // namespace stackpipe::jfr
