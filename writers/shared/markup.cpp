#include "writers/shared/markup.hpp"

#include <algorithm>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (contains("\\`*_[]<>|&~#!$@", {&c, 1})) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string xml_text(std::string_view text) {
  const auto is_markup = [](char c) { return c == '<' || c == '>' || c == '&' || c == '"'; };
  if (std::none_of(text.begin(), text.end(), is_markup)) return printable(text);
  std::string out = replaced(printable(text), "&", "&amp;");
  out = replaced(replaced(out, "<", "&lt;"), ">", "&gt;");
  return replaced(out, "\"", "&quot;");
}

}  // namespace stackpipe
