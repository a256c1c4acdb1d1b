#include "readers/shared/clock_time.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

std::optional<int> take_number(std::string_view& text, int most) {
  const auto number = parse_integer<int>(take_digits(text));
  return number && *number <= most ? number : std::nullopt;
}

/// Takes one of the characters in `marks` and the number after it.
std::optional<int> take_part(std::string_view& text, std::string_view marks, int most) {
  if (text.empty() || !contains(marks, text.substr(0, 1))) return std::nullopt;
  text.remove_prefix(1);
  return take_number(text, most);
}

/// Takes an English month name, whole or abbreviated, and returns its number from 1.
std::optional<int> take_month(std::string_view& text) {
  constexpr std::array names{"january", "february", "march",     "april",   "may",      "june",
                             "july",    "august",   "september", "october", "november", "december"};
  const std::string word =
      to_lower(std::string_view(text.begin(), std::ranges::find_if_not(text, is_letter)));
  const auto* const found =
      std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  if (word.size() < 3 || found == names.end()) return std::nullopt;
  text.remove_prefix(word.size());
  return static_cast<int>(found - names.begin()) + 1;
}

std::optional<std::chrono::sys_days> take_date(std::string_view& text) {
  std::optional<int> year;
  std::optional<int> month;
  std::optional<int> day;
  if (text.size() > 4 && is_digits(text.substr(0, 4))) {
    year = take_number(text, 9999);
    month = take_part(text, "-/", 12);
    day = take_part(text, "-/", 31);
  } else {
    if ((month = take_month(text))) {
      day = take_part(text, " ", 31);
      consume_prefix(text, ",");
    } else {
      day = take_number(text, 31);
      month = consume_prefix(text, " ") || consume_prefix(text, "-") ? take_month(text)
                                                                     : take_part(text, ".", 12);
    }
    year = take_part(text, ". -", 9999);
    if (year < 1000) return std::nullopt;
    consume_prefix(text, ",");
  }
  if (!year || !month || !day || !(text.empty() || consume_prefix(text, "T") || consume_prefix(text, " ")))
    return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(*year) / *month / *day;
  return date.ok() ? std::optional<std::chrono::sys_days>(date) : std::nullopt;
}

/// Returns the time zone's offset in seconds east of UTC.
std::optional<int> read_zone(std::string_view text) {
  if (text.empty() || text == "Z" || text == "UTC") return 0;
  const bool is_west = consume_prefix(text, "-");
  if ((!is_west && !consume_prefix(text, "+")) || text.size() < 2) return std::nullopt;
  const auto hours = parse_integer<std::uint8_t>(text.substr(0, 2));
  text.remove_prefix(2);
  consume_prefix(text, ":");
  const auto minutes = parse_integer<std::uint8_t>(text.empty() ? "0" : text);
  if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
  return (is_west ? -60 : 60) * (60 * *hours + *minutes);
}

}  // namespace

bool starts_with_date(std::string_view text) { return take_date(text).has_value(); }

std::optional<std::int64_t> read_clock_time(std::string_view text) {
  Int128 seconds = 0;
  std::string_view after_date = text;
  const auto date = take_date(after_date);
  if (date) {
    seconds = Int128{date->time_since_epoch().count()} * 86400;
    text = after_date.empty() ? "00:00:00" : after_date;
  }
  const auto hour = take_number(text, date ? 24 : INT32_MAX);
  const auto minute = take_part(text, ":", 59);
  const auto second = take_part(text, ":", 60);
  const bool has_fraction = consume_prefix(text, ".") || consume_prefix(text, ",");
  const auto fraction = parse_decimal(has_fraction ? '.' + std::string(take_digits(text)) : "0");
  const auto zone = read_zone(trim(text));
  if (!hour || !minute || !second || !fraction || !zone) return std::nullopt;
  // An elapsed time may have any number of hours, but a time of day ends at 24:00:00.
  const bool is_past_midnight = *hour > 24 || (*hour == 24 && *minute + *second + fraction->billionths > 0);
  if (is_past_midnight && (date || !trim(text).empty())) return std::nullopt;
  const bool is_in_last_minute = *hour < 24 && (*minute - *zone / 60 - 59) % 60 == 0;
  if (*second == 60 && !is_in_last_minute) return std::nullopt;
  seconds += Int128{*hour} * 3600 + *minute * 60 + *second - *zone;
  const Int128 time = seconds * billion + fraction->billionths;
  return time == static_cast<std::int64_t>(time) ? std::optional(static_cast<std::int64_t>(time))
                                                 : std::nullopt;
}

OptionSpec time_unit_option(const std::string& default_value) {
  return {.name = "time_unit",
          .type = OptionType::choice,
          .default_value = default_value,
          .help = "The unit of the times in the file.",
          .choices = {"s", "ms", "us", "ns"}};
}

std::string date_of(Time time) { return time <= 0 ? "" : fmt::format("{:%F}", fmt::gmtime(time / billion)); }

}  // namespace stackpipe
