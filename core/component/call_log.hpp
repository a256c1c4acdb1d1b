#pragma once

#include <optional>
#include <string>

#include "core/component/batch.hpp"
#include "core/model/metric.hpp"
#include "core/model/source.hpp"

namespace stackpipe {

/// Says that a reader gives call events, in any order, and how to read them.
struct CallLog {
  std::int64_t unit = 1000;  ///< The nanoseconds in one of the values.
  bool nests_by_length =
      false;          ///< Of two calls that start together the longer is the caller, not the first.
  Time end_tick = 0;  ///< Added to each end.
  std::optional<Time> closing_time{};  ///< For calls that never end, in place of the last event's.

  /// `is_sampled` is for a log whose spans a profiler made from its samples.
  static Source source(const std::string& name, bool is_sampled = false) {
    return {.name = name,
            .timing = Timing::clock,
            .event = {.counting = is_sampled ? Counting::unknown : Counting::records},
            .max_gap = {MaxGap::Kind::none, 0},
            .is_call_log = true};
  }
};

}  // namespace stackpipe
