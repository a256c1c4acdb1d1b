#pragma once

#include <algorithm>

#include "core/model/value.hpp"

namespace stackpipe {

/// A sum of the squares of samples' weights. It tells how unequal they were after they have been added up.
/// It is held in fixed point and saturates, so that sums do not depend on their order.
class Squares {
 public:
  Squares() = default;

  /// Returns the sum of squares for `count` samples of equal weight that add up to `sum`.
  static Squares of(Value sum, Value count) {
    if (count.is_zero()) return {};
    const double square = sum.to_double() * sum.to_double() / count.to_double() * billion;
    return Squares(static_cast<Uint128>(std::min(square, static_cast<double>(largest))));
  }

  [[nodiscard]] Uint128 encode() const { return billionths_; }
  static Squares decode(Uint128 number) { return Squares(std::min(number, largest)); }

  [[nodiscard]] bool is_zero() const { return billionths_ == 0; }
  [[nodiscard]] double to_double() const { return static_cast<double>(billionths_) / billion; }

  /// The sum after each weight has been multiplied by `factor`.
  [[nodiscard]] Squares times(std::int64_t factor) const {
    const Uint128 square = static_cast<Uint128>(factor) * static_cast<Uint128>(factor);
    return Squares(billionths_ > largest / square ? largest : billionths_ * square);
  }

  void operator+=(Squares other) { billionths_ = std::min(billionths_ + other.billionths_, largest); }

 private:
  static constexpr Uint128 largest = Uint128{1} << 126;

  explicit Squares(Uint128 billionths) : billionths_(billionths) {}

  Uint128 billionths_ = 0;
};

}  // namespace stackpipe
