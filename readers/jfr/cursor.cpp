#include "readers/jfr/cursor.hpp"

#include <utf8.h>

#include <array>

namespace stackpipe::jfr {
namespace {

enum Encoding : std::uint8_t { null_text, empty_text, constant_text, utf8_text, utf16_text, latin1_text };

/// Converts the JVM's modified UTF-8, which stores a character past U+FFFF as two three-byte surrogates.
std::string with_pairs_joined(std::string text) {
  const auto unit_at = [&](std::size_t at) {
    return static_cast<char16_t>(0xD000 | (text[at + 1] & 0x3F) << 6 | (text[at + 2] & 0x3F));
  };
  for (std::size_t at = text.find('\xED'); at != npos && at + 6 <= text.size();
       at = text.find('\xED', at + 1)) {
    const std::array units{unit_at(at), unit_at(at + 3)};
    if (text[at + 3] != '\xED' || units[0] >> 10 != 0x36 || units[1] >> 10 != 0x37) continue;
    std::string joined;
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(joined));
    text.replace(at, 6, joined);
  }
  return text;
}

}  // namespace

std::variant<std::string, std::uint64_t> Cursor::text() {
  const auto encoding = read<std::uint8_t>();
  if (encoding > latin1_text) fail("has a text in an unknown encoding");
  if (encoding == null_text || encoding == empty_text) return std::string();
  if (encoding == constant_text) return number();
  const std::uint64_t size = count();
  if (encoding == utf8_text) return with_pairs_joined(std::string(take(size)));
  std::u16string units(size, u'\0');
  for (char16_t& unit : units)
    unit = encoding == latin1_text ? read<std::uint8_t>() : static_cast<char16_t>(number());
  std::string converted;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(converted));
  } catch (const utf8::exception&) {
    // Java allows half a surrogate pair, where a name was cut short.
    converted += '?';
  }
  return converted;
}

void Cursor::skip_text() {
  // Nearly all texts are in UTF-8, and need no copy.
  if (rest().starts_with(static_cast<char>(utf8_text))) {
    take(1);
    take(count());
  } else {
    text();
  }
}

}  // namespace stackpipe::jfr
