#include "core/text/invisible.hpp"

#include <array>

#include "core/text/strings.hpp"

namespace stackpipe {

std::string_view invisible_part_of(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> marks{
      {{"\x1B[", "a terminal's colour code"},
       {"\0"sv, "a NUL byte"},
       {"\x1A", "a DOS end-of-file mark"},
       {byte_order_mark, "a byte order mark"},
       {"\xC2\xA0", "a no-break space"},
       {"\xE2\x80\xAF", "a no-break space"},
       {"\xE2\x80\x8B", "a zero-width space"},
       {"\xE2\x80\xA8", "a Unicode line separator"}}};
  if (is_plain_ascii(text)) return {};
  for (const auto& [mark, name] : marks) {
    if (contains(text, mark)) return name;
  }
  for (std::size_t at = text.find('\r'); at != npos && at + 1 < text.size(); at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n' && text[at + 1] != '\r') return "a lone carriage return";
  }
  return {};
}

std::string without_invisible_parts(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t code_end = text.starts_with("\x1B[") ? text.find_first_not_of("0123456789;", 2) : npos;
    if (code_end != npos && text[code_end] == 'm') {
      text.remove_prefix(code_end + 1);
    } else if (consume_prefix(text, "\xC2\xA0") || consume_prefix(text, "\xE2\x80\xAF")) {
      shown += ' ';
    } else if (!consume_prefix(text, "\xE2\x80\x8B") && !consume_prefix(text, byte_order_mark)) {
      shown += text.front();
      text.remove_prefix(1);
    }
  }
  return shown;
}

}  // namespace stackpipe
