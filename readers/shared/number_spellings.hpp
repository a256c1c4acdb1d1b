// Numbers as spreadsheets and logs spell them.
#pragma once

#include <optional>
#include <string_view>

#include "core/text/numbers.hpp"
#include "readers/shared/clock_time.hpp"

namespace stackpipe {

enum class DecimalMark {
  point,
  comma,
  unknown,       ///< Both `1,234` and `1.234` can be read in two ways.
  likely_point,  ///< Only `1,234` can.
};

struct Readings {
  std::optional<Decimal> with_point;
  std::optional<Decimal> with_comma;

  /// Nothing if the text is no number, or `mark` does not tell which it is.
  [[nodiscard]] std::optional<Decimal> under(DecimalMark mark) const;
  [[nodiscard]] bool is_number() const { return with_point || with_comma; }
};

/// A number with either decimal mark, and perhaps with its thousands set apart.
Readings read_number(std::string_view text);

}  // namespace stackpipe
