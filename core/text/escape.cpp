#include "core/text/escape.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <array>
#include <cstdint>
#include <iterator>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

constexpr std::uint32_t byte_carriers = 0x10FF00;

bool carries_byte(std::uint32_t code) { return code >= byte_carriers + 0x80; }

/// Invisible characters that editors and web pages leave behind, with their look and their name in messages.
constexpr std::array<std::array<std::string_view, 3>, 4> unseen_characters{
    {{"\u00A0", " ", "<no-break space>"},
     {"\u202F", " ", "<no-break space>"},
     {"\u200B", "", "<zero-width space>"},
     {"\uFEFF", "", "<byte order mark>"}}};

/// Calls `character(code, its bytes)` for valid UTF-8, and `stray(byte)` for each other byte.
template <typename Character, typename Stray>
void decode(std::string_view text, Character character, Stray stray) {
  const char* at = text.data();
  const char* const end = at + text.size();
  while (at != end) {
    for (const char* const valid_end = utf8::find_invalid(at, end); at != valid_end;) {
      const char* const start = at;
      const std::uint32_t code = utf8::unchecked::next(at);
      character(code, std::string_view(start, at));
    }
    if (at != end) stray(static_cast<unsigned char>(*at++));
  }
}

/// True for controls, bidirectional marks, and the two characters that XML forbids.
bool is_unprintable(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

void append_json_character(std::string& out, std::uint32_t code, std::string_view bytes) {
  if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
    out += code == '\n' ? "\\n" : fmt::format("\\u{:04x}", code);
    return;
  }
  if (code == '"' || code == '\\') out += '\\';
  out += bytes;
}

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string out;
  const auto spell = [&](unsigned char byte) { out += fmt::format("\\x{:02x}", byte); };
  const auto character = [&](std::uint32_t code, std::string_view bytes) {
    if (is_unprintable(code)) {
      for (const char byte : bytes) spell(static_cast<unsigned char>(byte));
    } else {
      out += bytes;
    }
  };
  decode(text, character, spell);
  return out;
}

std::string as_it_looks(std::string_view text) {
  std::string shown(text);
  for (const auto& [character, look, name] : unseen_characters) shown = replaced(shown, character, look);
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string shown = printable(text.substr(0, 5 * longest));
  for (const auto& [character, look, name] : unseen_characters) shown = replaced(shown, character, name);
  const std::string_view start = first_characters(shown, longest);
  return fmt::format("'{}{}'", start, start.size() < shown.size() ? "..." : "");
}

std::string json_string(std::string_view text) {
  std::string out = "\"";
  decode(
      text, [&](std::uint32_t code, std::string_view bytes) { append_json_character(out, code, bytes); },
      [&](unsigned char byte) { out += fmt::format("\\\\x{:02x}", byte); });
  return out + '"';
}

std::string lossless_json_string(std::string_view text) {
  std::string out = "\"";
  const auto carry = [&](unsigned char byte) {
    utf8::unchecked::append(byte_carriers + byte, std::back_inserter(out));
  };
  const auto character = [&](std::uint32_t code, std::string_view bytes) {
    // A carrier character in the text is encoded byte by byte, or it would be decoded as a single byte.
    if (carries_byte(code)) {
      for (const char byte : bytes) carry(static_cast<unsigned char>(byte));
    } else {
      append_json_character(out, code, bytes);
    }
  };
  decode(text, character, carry);
  return out + '"';
}

std::string restore_bytes(std::string_view decoded) {
  if (!contains(decoded, "\xF4\x8F")) return std::string(decoded);
  std::string out;
  const auto keep = [&](unsigned char byte) { out += static_cast<char>(byte); };
  const auto character = [&](std::uint32_t code, std::string_view bytes) {
    if (carries_byte(code)) {
      keep(static_cast<unsigned char>(code - byte_carriers));
    } else {
      out += bytes;
    }
  };
  decode(decoded, character, keep);
  return out;
}

std::size_t character_count(std::string_view text) {
  return static_cast<std::size_t>(utf8::unchecked::distance(text.begin(), text.end()));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  const char* end = text.data();
  for (; count > 0 && end != text.data() + text.size(); --count) utf8::unchecked::next(end);
  return {text.data(), end};
}

}  // namespace stackpipe
