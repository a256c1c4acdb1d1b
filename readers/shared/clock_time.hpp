#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stackpipe {

inline constexpr std::int64_t one_hour = 3'600'000'000'000;

/// Accepts `2026-03-04`, `2026/03/04`, `04.03.2026`, `4 Mar 2026` and `Mar 4, 2026`. Rejects `04/03/2026`,
/// which may be in March or in April.
bool starts_with_date(std::string_view text);

/// Returns nanoseconds since midnight for `12:30:05.25`, or since 1970 for `2026-01-31T12:30:05.25+01:00`. A
/// time without a zone is in UTC.
std::optional<std::int64_t> read_clock_time(std::string_view text);

}  // namespace stackpipe
