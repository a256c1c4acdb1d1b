#pragma once

#include <optional>
#include <vector>

#include "readers/perf/data/file/ordered_records.hpp"

namespace stackpipe::perf_data {

/// Which source and metric each event of a recording goes to.
struct EventPlan {
  struct Use {
    std::optional<std::size_t> source{};  ///< Unset if the event is left out.
    std::size_t metric = 0;
    bool period_is_time = false;
    bool shows_switches = false;  ///< The event's stacks show where a thread left the CPU.
    bool is_off_cpu_total = false;
  };

  /// Where the time that threads waited goes.
  struct Waits {
    std::size_t source;
    std::size_t off_cpu_metric;
    std::size_t wall_source;  ///< The source of the event that measures CPU time, if there is one.
    std::size_t wall_metric;
    bool has_cpu_samples;
    bool comes_from_switches;  ///< False if the waits come from `perf record --off-cpu`.
  };

  Contents contents;
  std::vector<Use> uses;  ///< For each event.
  std::optional<Waits> waits{};
  Time first_time = 0;
};

/// Reads the start of the recording, for its first event and for the periods that it does not state.
EventPlan plan_events(const Recording& recording, const OpenRequest& request);

}  // namespace stackpipe::perf_data
