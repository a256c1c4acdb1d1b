#include "readers/fields/spellings.hpp"

#include <chrono>

#include "core/text/strings.hpp"

namespace stackpipe::fields {
namespace {

bool consume_thousands_mark(std::string_view& text, std::string_view usual) {
  for (const std::string_view mark : {usual, {" "}, {"'"}, {"\xC2\xA0"}, {"\xE2\x80\xAF"}}) {
    if (consume_prefix(text, mark)) return true;
  }
  return false;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<Decimal> read_with(std::string_view text, char decimal_mark) {
  const std::string_view thousands_mark = decimal_mark == '.' ? "," : ".";
  std::string plain = consume_prefix(text, "-") ? "-" : "";
  consume_prefix(text, "+");
  const std::string_view first = take_digits(text);
  plain += first;
  while (consume_thousands_mark(text, thousands_mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3 || first.empty() || first.size() > 3 || first.front() == '0') return std::nullopt;
    plain += group;
  }
  if (consume_prefix(text, {&decimal_mark, 1})) plain += '.';
  return parse_decimal(plain.append(text));
}

std::optional<int> take_number(std::string_view& text, int most) {
  const auto number = parse_integer<int>(take_digits(text));
  return number && *number <= most ? number : std::nullopt;
}

std::optional<std::chrono::sys_days> take_date(std::string_view& text) {
  const auto year = take_number(text, 9999);
  const auto month =
      consume_prefix(text, "-") || consume_prefix(text, "/") ? take_number(text, 12) : std::nullopt;
  const auto day =
      consume_prefix(text, "-") || consume_prefix(text, "/") ? take_number(text, 31) : std::nullopt;
  if (!year || !month || !day || !(consume_prefix(text, "T") || consume_prefix(text, " ")))
    return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(*year) / *month / *day;
  return date.ok() ? std::optional<std::chrono::sys_days>(date) : std::nullopt;
}

/// Seconds east of UTC.
std::optional<int> read_zone(std::string_view text) {
  if (text.empty() || text == "Z" || text == "UTC") return 0;
  const bool is_west = consume_prefix(text, "-");
  if ((!is_west && !consume_prefix(text, "+")) || text.size() < 2) return std::nullopt;
  const auto hours = parse_integer<std::uint8_t>(text.substr(0, 2));
  text.remove_prefix(2);
  consume_prefix(text, ":");
  const auto minutes = parse_integer<std::uint8_t>(text.empty() ? "0" : text);
  if (!hours || !minutes) return std::nullopt;
  return (is_west ? -60 : 60) * (60 * *hours + *minutes);
}

}  // namespace

std::optional<Decimal> Readings::under(DecimalMark mark) const {
  if (mark == DecimalMark::point) return with_point;
  if (mark == DecimalMark::comma) return with_comma;
  if (!with_point || !with_comma) return with_point ? with_point : with_comma;
  if (with_point->billionths == with_comma->billionths) return with_point;
  // The smaller reading is the one that takes the text's mark as the decimal one.
  const bool has_point = std::abs(with_point->to_double()) < std::abs(with_comma->to_double());
  return mark == DecimalMark::likely_point && has_point ? with_point : std::nullopt;
}

Readings read_number(std::string_view text) {
  if (is_digits(text)) {
    const auto number = parse_decimal(text);
    return {number, number};
  }
  return {read_with(text, '.'), read_with(text, ',')};
}

std::optional<Time> read_clock_time(std::string_view text) {
  Int128 seconds = 0;
  const bool has_date = starts_with_date(text);
  if (has_date) {
    const auto date = take_date(text);
    if (!date) return std::nullopt;
    seconds = Int128{date->time_since_epoch().count()} * 86400;
  }
  const auto hour = take_number(text, has_date ? 24 : INT32_MAX);
  const auto minute = consume_prefix(text, ":") ? take_number(text, 59) : std::nullopt;
  const auto second = consume_prefix(text, ":") ? take_number(text, 60) : std::nullopt;
  const bool has_fraction = consume_prefix(text, ".") || consume_prefix(text, ",");
  const auto fraction = parse_decimal(has_fraction ? '.' + std::string(take_digits(text)) : "0");
  const auto zone = read_zone(trim(text));
  if (!hour || !minute || !second || !fraction || !zone) return std::nullopt;
  seconds += Int128{*hour} * 3600 + *minute * 60 + *second - *zone;
  const Int128 time = seconds * billion + fraction->billionths;
  return time == static_cast<Time>(time) ? std::optional(static_cast<Time>(time)) : std::nullopt;
}

}  // namespace stackpipe::fields
