#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

#include "core/text/numbers.hpp"

namespace stackpipe {

/// An amount of a metric: exact for whole numbers of 64 bits and fractions to nine places. Reading keeps
/// each metric's total within `largest()`, so no sum of samples can overflow after it.
class Value {
 public:
  constexpr Value() = default;
  static constexpr Value whole(std::uint64_t number) { return Value(Int128{number} * billion); }
  static constexpr Value from_billionths(Int128 billionths) { return Value(billionths); }
  static constexpr Value largest() { return whole(std::numeric_limits<std::uint64_t>::max()); }

  [[nodiscard]] constexpr Int128 billionths() const { return billionths_; }
  [[nodiscard]] constexpr bool is_zero() const { return billionths_ == 0; }
  [[nodiscard]] double to_double() const { return static_cast<double>(billionths_) / billion; }
  [[nodiscard]] std::string to_string() const { return format_decimal(billionths_, 9); }
  [[nodiscard]] double share_of(Value total) const {
    return total.is_zero() ? 0 : to_double() / total.to_double();
  }

  /// Multiplies by `factor` and rounds to hundredths. This is inexact, and meant for estimates.
  [[nodiscard]] Value scaled(double factor) const {
    constexpr Int128 hundredth = billion / 100;
    return Value(static_cast<Int128>(static_cast<long double>(billionths_) * factor / hundredth + 0.5L) *
                 hundredth);
  }

  /// Multiplies by a factor that is given in billionths. The result is above `largest()` if it overflows.
  [[nodiscard]] constexpr Value times(Int128 factor) const {
    const Int128 whole_part = billionths_ / billion;
    if (whole_part > 0 && factor > largest().billionths_ / whole_part) return largest() + whole(1);
    return Value(whole_part * factor + billionths_ % billion * factor / billion);
  }

  constexpr Value& operator+=(Value other) { return *this = *this + other; }
  constexpr Value& operator-=(Value other) { return *this = *this - other; }
  friend constexpr Value operator+(Value a, Value b) { return Value(a.billionths_ + b.billionths_); }
  friend constexpr Value operator-(Value a, Value b) { return Value(a.billionths_ - b.billionths_); }
  friend constexpr auto operator<=>(const Value&, const Value&) = default;

 private:
  constexpr explicit Value(Int128 billionths) : billionths_(billionths) {}

  Int128 billionths_ = 0;
};

}  // namespace stackpipe
