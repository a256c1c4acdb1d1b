#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/text/numbers.hpp"

namespace stackpipe {

/// The nanoseconds in `ns`, `us`, `ms`, `s`, `min` or `h`, under any of their usual spellings.
std::optional<std::int64_t> nanoseconds_in(std::string_view unit);

/// The bytes in `B`, `kB`, `MB` and so on, which step by 1024 as they do in profilers' output.
std::optional<std::int64_t> bytes_in(std::string_view unit);

/// The slow path of `scale_to_whole`.
std::optional<std::int64_t> scale_large_to_whole(Int128 billionths, std::int64_t factor);

/// Returns `number` × `factor` as the nearest whole number, if that fits.
inline std::optional<std::int64_t> scale_to_whole(const Decimal& number, std::int64_t factor) {
  // 128-bit division is slow, and most numbers do not need it.
  if (number.billionths >> 64 != 0 || factor > billion / 4)
    return scale_large_to_whole(number.billionths, factor);
  const auto small = static_cast<std::uint64_t>(number.billionths);
  return static_cast<std::int64_t>(small / billion) * factor +
         (static_cast<std::int64_t>(small % billion) * factor + billion / 2) / billion;
}

struct Quantity {
  Decimal number;
  std::string_view unit;  ///< Empty for a bare number.
};

/// Parses a number and the letters after it, such as `2.5ms` or `3 kB`.
std::optional<Quantity> parse_quantity(std::string_view text);

/// Parses a duration with its unit, such as `50ms`, into nanoseconds.
std::optional<std::int64_t> parse_duration(std::string_view text);

/// These format to three or four digits in a suitable unit: "326.7 ms", "3.4 MiB".
std::string format_duration(double nanoseconds);
std::string format_size(double bytes);

}  // namespace stackpipe
