// Numbers and times as spreadsheets and logs spell them.
#pragma once

#include <optional>
#include <string_view>

#include "core/model/sample.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe::fields {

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

inline bool starts_with_date(std::string_view text) {
  return text.size() > 4 && (text[4] == '-' || text[4] == '/');
}

/// `12:30:05.25`, since midnight, or `2026-01-31T12:30:05.25+01:00`, since 1970. Without a zone it is UTC.
std::optional<Time> read_clock_time(std::string_view text);

}  // namespace stackpipe::fields
