#pragma once

#include <optional>
#include <string>

#include "core/component/batch.hpp"
#include "core/model/metric.hpp"
#include "core/model/source.hpp"

namespace stackpipe {

/// Says that a reader gives call events, in any order, and how to read them.
struct CallLog {
  std::int64_t unit = 1000;  ///< Nanoseconds per unit of the samples' values.
  bool nests_by_length =
      false;          ///< The longer of two calls that start together is the caller, not the first.
  Time end_tick = 0;  ///< Added to the time of each end event.
  std::optional<Time> closing_time{};  ///< When unfinished calls end. The default is the last event's time.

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
