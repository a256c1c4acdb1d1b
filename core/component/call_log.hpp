#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/component/batch.hpp"
#include "core/model/metric.hpp"
#include "core/model/source.hpp"

namespace stackpipe {

/// Says that a reader gives the begins and ends of calls, in any order, and how to read them. The engine
/// sorts them and makes a sample of each gap between two.
struct CallLog {
  std::int64_t unit = 1000;  ///< The nanoseconds in one of the values.
  bool nests_by_length =
      false;          ///< Of two calls that start together the longer is the caller, not the first.
  Time end_tick = 0;  ///< Added to each end.
  std::optional<Time> closing_time{};  ///< For calls that never end, in place of the last event's.

  static Source source(const std::string& name) {
    return {.name = name,
            .timing = Timing::clock,
            .counting = Counting::records,
            .max_gap = {MaxGap::Kind::none, 0},
            .is_exact = true};
  }
};

enum class CallEvent : std::uint32_t {
  begin,
  end,           ///< Its frame, if it has one, must match, unless calls nest by length.
  whole_call,    ///< The record's period is its length.
  endless_call,  ///< It began, and no end will follow.
  thread_name,   ///< The record's thread is under the name that it shall have throughout.
};

inline void add_call_event(Batch& out, CallEvent event, const Record& record, std::optional<FrameId> frame) {
  const std::array frames{frame.value_or(FrameId{})};
  out.add(record, std::span(frames).first(frame ? 1 : 0),
          std::array{Value::from_billionths(index_of(event))});
}

}  // namespace stackpipe
