// Numbers, read at a few nanoseconds each: a trace has billions.
#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace gpu_memory {

/// All of `text`, the slow way.
template <typename Number>
std::optional<Number> any_number(std::string_view text, int base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Sets bits of `faults` unless all eight are hex digits.
inline std::uint64_t eight_hex_digits(const char* text, std::uint64_t& faults) {
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  if constexpr (std::endian::native == std::endian::little) bytes = __builtin_bswap64(bytes);
  // The top bit of each byte tells, for bytes below 128.
  const auto within = [](std::uint64_t all, unsigned first, unsigned last) {
    return (all + (128 - first) * each) & ~(all + (127 - last) * each);
  };
  faults |= (bytes | ~(within(bytes, '0', '9') | within(bytes | 0x20 * each, 'a', 'f'))) & 128 * each;
  std::uint64_t value = (bytes & 15 * each) + 9 * (bytes >> 6 & each);
  value = (value | value >> 4) & 0x00FF00FF00FF00FF;
  value = (value | value >> 8) & 0x0000FFFF0000FFFF;
  return (value | value >> 16) & 0xFFFFFFFF;
}

/// All of `text`, with or without `0x`.
[[gnu::always_inline]] inline bool read_hex(std::string_view text, std::uint64_t& number) {
  if (text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == 'x') text.remove_prefix(2);
  std::uint64_t faults = 0;
  if (text.size() >= 8 && text.size() <= 16) {
    // Where the two overlap, they agree.
    number = eight_hex_digits(text.data(), faults) << 4 * (text.size() - 8) |
             eight_hex_digits(text.end() - 8, faults);
    return faults == 0;
  }
  const auto slow = any_number<std::uint64_t>(text, 16);
  number = slow.value_or(0);
  return slow.has_value();
}

/// All of `text`.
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
