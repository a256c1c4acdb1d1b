#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace stackpipe {

inline constexpr std::size_t npos = std::string_view::npos;

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_hex_digit(char c) {
  // No branches: the digits of addresses are too random to predict.
  return (static_cast<int>(static_cast<unsigned char>(c - '0') < 10) |
          static_cast<int>(static_cast<unsigned char>((c | 0x20) - 'a') < 6)) != 0;
}
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

constexpr bool is_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c); });
}

constexpr bool is_plain_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

constexpr bool is_hex(std::string_view text) {
  std::size_t digits = 0;
  for (const char c : text) digits += static_cast<std::size_t>(is_hex_digit(c));
  return !text.empty() && digits == text.size();
}

constexpr bool contains(std::string_view text, std::string_view part) {
  // `find` stops at each occurrence of the first character, which in JSON is often a quote.
  if (text.size() < 1024) return text.find(part) != npos;
  return ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

constexpr std::string_view trim_left(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

constexpr std::string_view trim_right(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) { return trim_left(trim_right(text)); }

/// Removes `prefix` from `text` if it is there, and says whether it was.
constexpr bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool consume_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Takes the first run of characters that are not blank off `text`.
constexpr std::string_view take_word(std::string_view& text) {
  text = trim_left(text);
  std::size_t size = 0;
  while (size < text.size() && !is_blank(text[size])) ++size;
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  return word;
}

/// Takes the last run of characters that are not blank off `text`, with the blanks around it.
constexpr std::string_view take_last_word(std::string_view& text) {
  text = trim_right(text);
  std::size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  const std::string_view word = text.substr(start);
  text = trim_right(text.substr(0, start));
  return word;
}

/// Takes all before the first `separator` off `text`, and drops the separator.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::size_t end = text.find(separator);
  const std::string_view piece = text.substr(0, end);
  text.remove_prefix(end == npos ? text.size() : end + 1);
  return piece;
}

constexpr std::string_view take_digits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && is_digit(text[size])) ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(digits.size());
  return digits;
}

/// Whether `name` is a letter or _, followed by letters, digits, _ or -.
constexpr bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && name[0] != '-' &&
         std::all_of(name.begin(), name.end(),
                     [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; });
}

constexpr std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string to_lower(std::string_view text);

/// Returns `text` with every `from` replaced by `to`. `from` must not be empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// The line with this index from 0, without its end; empty if there is none.
std::string_view line_at(std::string_view text, std::size_t index);

/// Breaks `text` into lines of at most `columns` bytes, between words where it can.
std::string wrap(std::string_view text, std::size_t columns, std::size_t indent = 0);

/// Returns the member `name` of each item.
template <typename Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

/// Joins items as "a", "a or b" or "a, b or c".
std::string list_in_words(const std::vector<std::string>& items, std::string_view conjunction);

/// Returns advice for an unknown name: the closest of `valid` if one is close, or else a list of all.
std::string suggest(std::string_view wrong, const std::vector<std::string>& valid);

}  // namespace stackpipe
