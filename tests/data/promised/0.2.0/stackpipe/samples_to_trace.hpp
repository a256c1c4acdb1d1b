#pragma once

#include <cstddef>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace stackpipe {

/// What one thread was doing at one moment.
struct TraceSample {
  double ts = 0;                   ///< In any unit.
  std::vector<std::string> names;  ///< Outermost first.
};

struct TraceEvent {
  enum class Kind { start, end };

  Kind kind = Kind::start;
  double ts = 0;  ///< Exactly that of one of the samples.
  std::string name;

  friend bool operator==(const TraceEvent&, const TraceEvent&) = default;
};

/// Turns the samples of one thread, in any order, into properly nested start and end events.
///
/// Where a stack parts from the one before, the old frames end, deepest first, and then the new ones start.
/// Frames that are open at the last sample end at its time. A frame is reported only where it is in at least
/// `min_count` samples in a row, and then from the first of them.
///
/// Throws std::invalid_argument for a `ts` that is NaN.
std::vector<TraceEvent> samples_to_trace(const std::vector<TraceSample>& samples, std::size_t min_count = 1);

}  // namespace stackpipe

#pragma GCC visibility pop
