#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/text/strings.hpp"

namespace stackpipe {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

inline constexpr std::int64_t billion = 1'000'000'000;

/// Parses all of `text` as a whole number that fits `Integer`.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int base) {
  Integer number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Returns the value of 1 to 18 digits, and -1 for any other text. This is for the hottest loops: GCC takes
/// longer to pass an optional on than to read a short number.
[[gnu::always_inline]] inline std::int64_t short_number(std::string_view text) {
  if (text.empty() || text.size() > 18) return -1;
  std::int64_t number = 0;
  for (const char digit : text) {
    if (!is_digit(digit)) return -1;
    number = number * 10 + (digit - '0');
  }
  return number;
}

template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  const std::int64_t number = short_number(text);
  if (number >= 0 && std::in_range<Integer>(number)) return static_cast<Integer>(number);
  return parse_integer<Integer>(text, 10);
}

/// A decimal number held exactly, to nine places.
struct Decimal {
  Int128 billionths = 0;  ///< Stops growing at 10^30, far past what any total may be.
  bool rounded = false;   ///< The text had more than nine places.

  [[nodiscard]] double to_double() const { return static_cast<double>(billionths) / billion; }
};

/// The slow path of `parse_decimal`.
std::optional<Decimal> parse_any_decimal(std::string_view text);

/// Parses all of `text` as a number such as `12`, `-0.5`, `.5` or `1e+06`.
inline std::optional<Decimal> parse_decimal(std::string_view text) {
  if (const std::int64_t whole = short_number(text); whole >= 0)
    return Decimal{Int128{whole} * billion, false};
  return parse_any_decimal(text);
}

/// Formats `scaled` / 10^`places`, exactly, with no trailing zeros.
std::string format_decimal(Int128 scaled, int places);

/// As `parse_integer`, but also as `12.0` or `1e3`, which is how some JSON libraries write any number.
template <typename Integer>
std::optional<Integer> parse_whole(std::string_view text) {
  if (const auto plain = parse_integer<Integer>(text)) return plain;
  const auto decimal = parse_decimal(text);
  return decimal && !decimal->rounded ? parse_integer<Integer>(format_decimal(decimal->billionths, 9))
                                      : std::nullopt;
}

/// Puts commas between the thousands of a formatted number.
std::string group_thousands(std::string number);

/// Returns a text such as "1 line" or "1,200 lines".
std::string count_of(std::uint64_t count, std::string_view noun);

/// Formats a share from 0 to 1 as a percentage that is "0%" or "100%" only when it is exactly so.
std::string format_share(double share);

}  // namespace stackpipe
