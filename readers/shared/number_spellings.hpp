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
  likely_point,  ///< Only `1,234` is ambiguous; `1.234` has a decimal point.
};

struct Readings {
  std::optional<Decimal> with_point;
  std::optional<Decimal> with_comma;

  /// Returns nullopt if the text is not a number, or if it is still ambiguous under `mark`.
  [[nodiscard]] std::optional<Decimal> under(DecimalMark mark) const;
  [[nodiscard]] bool is_number() const { return with_point || with_comma; }
};

/// Parses a number under both decimal marks. The number may have thousands separators.
Readings read_number(std::string_view text);

}  // namespace stackpipe
