#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stackpipe {

inline constexpr std::int64_t one_hour = 3'600'000'000'000;

inline bool starts_with_date(std::string_view text) {
  return text.size() > 4 && (text[4] == '-' || text[4] == '/');
}

/// The nanoseconds of `12:30:05.25` since midnight, or of `2026-01-31T12:30:05.25+01:00` since 1970. Without
/// a zone it is UTC.
std::optional<std::int64_t> read_clock_time(std::string_view text);

}  // namespace stackpipe
