#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/component/options.hpp"
#include "core/model/sample.hpp"

namespace stackpipe {

inline constexpr std::int64_t one_hour = 3'600'000'000'000;

/// Accepts `2026-03-04`, `2026/03/04`, `04.03.2026`, `4 Mar 2026` and `Mar 4, 2026`. Rejects `04/03/2026`,
/// which may be in March or in April.
bool starts_with_date(std::string_view text);

/// Returns nanoseconds since midnight for `12:30:05.25`, or since 1970 for `2026-01-31T12:30:05.25+01:00`. A
/// time without a zone is in UTC.
std::optional<std::int64_t> read_clock_time(std::string_view text);

OptionSpec time_unit_option(const std::string& default_value);

/// The date in UTC of a time in nanoseconds since 1970. Empty for 0.
std::string date_of(Time time);

}  // namespace stackpipe
