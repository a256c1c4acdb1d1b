#pragma once

#include <algorithm>

#include "core/model/squares.hpp"

namespace stackpipe {

/// A sum of samples: a metric's value, their count, and the time that they stand for where that is known.
struct Amount {
  Value value;
  Value samples;
  Value seconds;
  Squares squares{};

  void operator+=(const Amount& other) {
    value += other.value;
    samples += other.samples;
    seconds += other.seconds;
    squares += other.squares;
  }

  [[nodiscard]] Value in(bool as_seconds) const { return as_seconds ? seconds : value; }

  /// The sum of the squares of the samples' weights. If that is unknown, the weights are assumed equal.
  [[nodiscard]] double sum_of_squares() const {
    if (samples.is_zero()) return 0;
    return std::max(squares.to_double(), value.to_double() * value.to_double() / samples.to_double());
  }

  /// How many samples of equal weight would be as certain as these (Kish's effective sample size).
  [[nodiscard]] double effective_samples() const {
    return sum_of_squares() == 0 ? 0 : value.to_double() * value.to_double() / sum_of_squares();
  }
};

}  // namespace stackpipe
