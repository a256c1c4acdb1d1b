// One line of a trace: INSTRUCTION WARP LANE ADDRESS WIDTH.
#pragma once

#include <charconv>
#include <cstring>
#include <optional>
#include <string_view>

#include "access.hpp"

namespace gpu_memory {

struct Line {
  std::string_view instruction;
  std::uint64_t warp = 0;
  Touch touch{};
  std::string_view prefix;  ///< The text before the lane.
};

/// Takes the fields off a line, from the left.
class Fields {
 public:
  explicit Fields(std::string_view text) : at_(text.data()), end_(at_ + text.size()) { pass_blanks(); }

  [[nodiscard]] const char* position() const { return at_; }

  std::string_view word() {
    const char* const start = at_;
    while (at_ != end_ && !is_blank(*at_)) ++at_;
    const std::string_view found(start, at_);
    pass_blanks();
    return found;
  }

  /// False, as are the next, unless the whole field is valid.
  template <typename Number>
  bool decimal(Number& number) {
    const char* const start = at_;
    std::uint64_t value = 0;
    for (; at_ != end_ && static_cast<unsigned char>(*at_ - '0') < 10; ++at_)
      value = 10 * value + static_cast<unsigned>(*at_ - '0');
    number = static_cast<Number>(value);
    const bool fits = at_ - start < 10 || std::from_chars(start, at_, number).ec == std::errc{};
    return fits && end_field(start);
  }

  bool hex(std::uint64_t& number) {
    if (end_ - at_ > 2 && at_[0] == '0' && (at_[1] | 0x20) == 'x') at_ += 2;
    const char* const start = at_;
    std::uint64_t value = 0;
    for (std::uint8_t digit = 0; at_ != end_ && (digit = hex_digits[static_cast<unsigned char>(*at_)]) < 16;
         ++at_)
      value = value << 4 | digit;
    number = value;
    const bool fits = at_ - start <= 16 || std::from_chars(start, at_, number, 16).ec == std::errc{};
    return fits && end_field(start);
  }

  /// LANE ADDRESS WIDTH, and nothing after them.
  bool touch(Touch& touch) {
    return decimal(touch.lane) && hex(touch.address) && decimal(touch.width) && at_ == end_ &&
           touch.width > 0 && touch.last_byte() >= touch.address;
  }

 private:
  static constexpr std::array<std::uint8_t, 256> hex_digits = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(16);
    for (std::uint8_t value = 0; value < 16; ++value) {
      values[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
      values[static_cast<unsigned char>("0123456789ABCDEF"[value])] = value;
    }
    return values;
  }();

  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

  void pass_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }

  bool end_field(const char* start) {
    if (at_ == start) return false;
    if (at_ == end_) return true;
    if (!is_blank(*at_++)) return false;
    pass_blanks();
    return true;
  }

  const char* at_;
  const char* end_;
};

inline std::optional<Line> parse_line(std::string_view text) {
  Fields fields(text);
  Line line{.instruction = fields.word()};
  if (!fields.decimal(line.warp)) return std::nullopt;
  line.prefix = {text.data(), fields.position()};
  return fields.touch(line.touch) ? std::optional(line) : std::nullopt;
}

}  // namespace gpu_memory
