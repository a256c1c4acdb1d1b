#include "core/text/units.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

struct Unit {
  std::int64_t size;
  std::string_view symbol;
  std::string_view spellings;
};

constexpr std::array<Unit, 6> time_units{{
    {1, "ns", "ns nsec nanosecond nanoseconds"},
    {1'000, "µs", "us µs μs usec microsecond microseconds"},
    {1'000'000, "ms", "ms msec millisecond milliseconds"},
    {billion, "s", "s sec secs second seconds"},
    {60 * billion, "min", "m min mins minute minutes"},
    {3600 * billion, "h", "h hr hrs hour hours"},
}};

constexpr std::array<Unit, 6> size_units{{
    {1, "B", "b byte bytes"},
    {1LL << 10, "KiB", "kb kib kilobyte kilobytes"},
    {1LL << 20, "MiB", "mb mib megabyte megabytes"},
    {1LL << 30, "GiB", "gb gib gigabyte gigabytes"},
    {1LL << 40, "TiB", "tb tib terabyte terabytes"},
    {1LL << 50, "PiB", "pb pib petabyte petabytes"},
}};

std::optional<std::int64_t> size_of(std::string_view name, const std::array<Unit, 6>& units) {
  const std::string wanted = to_lower(name);
  for (const Unit& unit : units) {
    for (std::string_view rest = unit.spellings; !rest.empty();) {
      if (take_word(rest) == wanted) return unit.size;
    }
  }
  return std::nullopt;
}

std::string in_largest_unit(double amount, const std::array<Unit, 6>& units) {
  const Unit* best = units.data();
  for (const Unit& unit : units) {
    if (amount >= static_cast<double>(unit.size)) best = &unit;
  }
  const double scaled = amount / static_cast<double>(best->size);
  return fmt::format("{:.{}g} {}", scaled, scaled < 100 ? 3 : scaled < 9999 ? 4 : 12, best->symbol);
}

}  // namespace

std::optional<std::int64_t> nanoseconds_in(std::string_view unit) { return size_of(unit, time_units); }

std::optional<std::int64_t> bytes_in(std::string_view unit) { return size_of(unit, size_units); }

std::optional<std::int64_t> scale_large_to_whole(Int128 billionths, std::int64_t factor) {
  constexpr Int128 largest = Int128{std::numeric_limits<std::int64_t>::max()} * billion;
  const Int128 magnitude = billionths < 0 ? -billionths : billionths;
  if (magnitude > largest / factor) return std::nullopt;
  const auto whole = static_cast<std::int64_t>((magnitude * factor + billion / 2) / billion);
  return billionths < 0 ? -whole : whole;
}

std::optional<Quantity> parse_quantity(std::string_view text) {
  std::size_t unit_start = text.size();
  while (unit_start > 0 && !is_digit(text[unit_start - 1])) --unit_start;
  const auto number = parse_decimal(text.substr(0, unit_start));
  if (!number) return std::nullopt;
  return Quantity{*number, trim(text.substr(unit_start))};
}

std::optional<std::int64_t> parse_duration(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || quantity->number.billionths < 0) return std::nullopt;
  const auto factor = nanoseconds_in(quantity->unit);
  return factor ? scale_to_whole(quantity->number, *factor) : std::nullopt;
}

std::string format_duration(double nanoseconds) { return in_largest_unit(nanoseconds, time_units); }

std::string format_size(double bytes) { return in_largest_unit(bytes, size_units); }

}  // namespace stackpipe
