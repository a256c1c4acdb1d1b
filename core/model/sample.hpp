#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "core/model/ids.hpp"
#include "core/model/squares.hpp"
#include "core/model/value.hpp"

namespace stackpipe {

/// Nanoseconds.
using Time = std::int64_t;

/// One value for each metric of the profile, in its order. The first is `samples`. Missing ones are 0.
using Values = boost::container::small_vector<Value, 2>;

/// One observation of a thread, or `count()` equal ones in a row.
struct Sample {
  Time time = 0;              ///< 0 unless the source has a clock.
  Time period = 0;            ///< How long one observation lasts; 0 where that is unknown.
  std::uint64_t ordinal = 0;  ///< The position in the input, which orders samples of equal time.
  StackId stack = StackId::empty;
  ThreadId thread{};
  LabelsId labels = LabelsId::none;
  /// The sample is a stretch of a call log. It lasts exactly its period and is never merged with another.
  /// This is false for every sample when no component needs more than `Order::any`.
  bool is_call_log = false;
  /// The sample only marks time without a stack: a filter dropped it, or no call was open. It has no values.
  bool is_gap = false;
  /// The thread was off the CPU for exactly the period. The label `state` says why, where that is known.
  bool is_wait = false;
  Values values;
  Squares squares{};  ///< For the default metric, if a component needs them. 0 if not known.

  [[nodiscard]] Value count() const { return values[0]; }
  [[nodiscard]] Value value(std::size_t metric) const {
    return metric < values.size() ? values[metric] : Value{};
  }
};

}  // namespace stackpipe
