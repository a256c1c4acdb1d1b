#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/sample.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::perf {

/// A typical header, split around the numbers that change from sample to sample. The texts on either side
/// repeat, so the parser runs the full grammar on them once and caches the result.
struct HeaderParts {
  std::string_view before_time;
  Time time = 0;
  std::optional<std::uint64_t> period;
  std::string_view from_event;

  /// Returns nullopt if the line has no time with six or nine decimals.
  static std::optional<HeaderParts> of(std::string_view line) {
    for (std::size_t point = line.find('.'); point != npos; point = line.find('.', point + 1)) {
      std::size_t start = point;
      while (start > 0 && is_digit(line[start - 1])) --start;
      std::string_view rest = line.substr(start);
      const auto [seconds, second_digits] = take_number(rest);
      rest.remove_prefix(1);
      const auto [fraction, decimals] = take_number(rest);
      const bool is_word = (start == 0 || line[start - 1] == ' ') && consume_prefix(rest, ": ");
      if (!is_word || second_digits == 0 || second_digits > 9 || (decimals != 6 && decimals != 9)) continue;

      const auto time = static_cast<Time>(seconds * billion + fraction * (decimals == 6 ? 1000 : 1));
      HeaderParts parts{line.substr(0, start), time, std::nullopt, trim_left(rest)};
      rest = parts.from_event;
      if (const auto [period, digits] = take_number(rest);
          digits > 0 && digits < 20 && rest.starts_with(' ')) {
        parts.period = period;
        parts.from_event = trim_left(rest);
      }
      return parts;
    }
    return std::nullopt;
  }

 private:
  /// Returns the leading number and its digit count. A number of more than 19 digits may wrap around.
  static std::pair<std::uint64_t, std::size_t> take_number(std::string_view& text) {
    std::uint64_t number = 0;
    std::size_t digits = 0;
    for (; digits < text.size() && is_digit(text[digits]); ++digits) {
      number = number * 10 + static_cast<std::uint64_t>(text[digits] - '0');
    }
    text.remove_prefix(digits);
    return {number, digits};
  }
};

}  // namespace stackpipe::perf
