// One line of a trace: INSTRUCTION WARP LANE ADDRESS WIDTH.
#pragma once

#include "access.hpp"
#include "digits.hpp"

namespace gpu_memory {

struct Line {
  std::string_view instruction;
  std::uint64_t warp = 0;
  Touch touch{};
  std::string_view prefix{};  ///< The text before the lane.
};

inline bool is_blank(char c) { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r'); }

inline void pass_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

/// Removes the first field and the blanks after it from `text`, and returns the field.
[[gnu::always_inline]] inline std::string_view take_first_field(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && !is_blank(text[size])) ++size;
  const std::string_view field(text.data(), size);
  text.remove_prefix(size);
  pass_blanks(text);
  return field;
}

/// Removes the last field and the blanks before it from `text`, and returns the field.
[[gnu::always_inline]] inline std::string_view take_last_field(std::string_view& text) {
  const char* const end = text.end();
  while (!text.empty() && !is_blank(text.back())) text.remove_suffix(1);
  const std::string_view field(text.end(), end);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return field;
}

/// Parses a trimmed LANE ADDRESS WIDTH. The short fields are cut off both ends, so the address needs no scan.
[[gnu::always_inline]] inline bool read_touch(std::string_view text, Touch& touch) {
  return read_decimal(take_first_field(text), touch.lane) &&
         read_decimal(take_last_field(text), touch.width) && read_hex(text, touch.address) &&
         touch.width > 0 && touch.last_byte() >= touch.address;
}

inline std::optional<Line> parse_line(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  std::string_view rest = text;
  pass_blanks(rest);
  Line line{.instruction = take_first_field(rest)};
  const auto warp = any_number<std::uint64_t>(take_first_field(rest), 10);
  if (!warp || !read_touch(rest, line.touch)) return std::nullopt;
  line.warp = *warp;
  line.prefix = {text.data(), rest.data()};
  return line;
}

}  // namespace gpu_memory
