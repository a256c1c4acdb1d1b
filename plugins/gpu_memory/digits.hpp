// Parses numbers in a few nanoseconds each, because a trace has billions of them.
#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace gpu_memory {

/// The slow, general path. All of `text` must be the number.
template <typename Number>
std::optional<Number> any_number(std::string_view text, int base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Parses eight hex digits at once. Sets bits in `faults` if any byte is not a hex digit.
inline std::uint64_t eight_hex_digits(const char* text, std::uint64_t& faults) {
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  if constexpr (std::endian::native == std::endian::little) bytes = __builtin_bswap64(bytes);
  // Sets the top bit of each byte that is in the range. The bytes must be below 128.
  const auto within = [](std::uint64_t all, unsigned first, unsigned last) {
    return (all + (128 - first) * each) & ~(all + (127 - last) * each);
  };
  faults |= (bytes | ~(within(bytes, '0', '9') | within(bytes | 0x20 * each, 'a', 'f'))) & 128 * each;
  std::uint64_t value = (bytes & 15 * each) + 9 * (bytes >> 6 & each);
  value = (value | value >> 4) & 0x00FF00FF00FF00FF;
  value = (value | value >> 8) & 0x0000FFFF0000FFFF;
  return (value | value >> 16) & 0xFFFFFFFF;
}

/// Parses all of `text`, with or without `0x`.
[[gnu::always_inline]] inline bool read_hex(std::string_view text, std::uint64_t& number) {
  if (text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == 'x') text.remove_prefix(2);
  std::uint64_t faults = 0;
  if (text.size() >= 8 && text.size() <= 16) {
    // The first and the last eight digits may overlap, which is harmless because they agree there.
    number = eight_hex_digits(text.data(), faults) << 4 * (text.size() - 8) |
             eight_hex_digits(text.end() - 8, faults);
    return faults == 0;
  }
  const auto slow = any_number<std::uint64_t>(text, 16);
  number = slow.value_or(0);
  return slow.has_value();
}

/// Parses all of `text`.
[[gnu::always_inline]] inline bool read_decimal(std::string_view text, std::uint32_t& number) {
  if (text.size() == 1 || text.size() == 2) {
    const std::uint32_t tens = text.size() == 2 ? static_cast<std::uint32_t>(text.front() - '0') : 0;
    const auto ones = static_cast<std::uint32_t>(text.back() - '0');
    number = 10 * tens + ones;
    return tens < 10 && ones < 10;
  }
  const auto slow = any_number<std::uint32_t>(text, 10);
  number = slow.value_or(0);
  return slow.has_value();
}

}  // namespace gpu_memory
