#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stackpipe {

inline constexpr std::int64_t one_hour = 3'600'000'000'000;

/// `2026-03-04`, `2026/03/04`, `04.03.2026`, `4 Mar 2026` or `Mar 4, 2026`. `04/03/2026` is none, as it may
/// be in March or in April.
bool starts_with_date(std::string_view text);

/// The nanoseconds of `12:30:05.25` since midnight, or of `2026-01-31T12:30:05.25+01:00` since 1970. Without
/// a zone it is UTC.
std::optional<std::int64_t> read_clock_time(std::string_view text);

}  // namespace stackpipe
