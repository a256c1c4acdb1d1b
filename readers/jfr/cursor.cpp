#include "readers/jfr/cursor.hpp"

#include <utf8.h>

namespace stackpipe::jfr {
namespace {

enum Encoding : std::uint8_t { null_text, empty_text, constant_text, utf8_text, utf16_text, latin1_text };

}  // namespace

std::variant<std::string, std::uint64_t> Cursor::text() {
  const auto encoding = read<std::uint8_t>();
  if (encoding > latin1_text) fail("has a text in an unknown encoding");
  if (encoding == null_text || encoding == empty_text) return std::string();
  if (encoding == constant_text) return number();
  const std::uint64_t size = count();
  if (encoding == utf8_text) return std::string(take(size));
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
