#include "writers/shared/markup.hpp"

#include <algorithm>
#include <utility>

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
  std::string escaped = printable(text);
  const auto is_markup = [](char c) { return c == '<' || c == '>' || c == '&' || c == '"'; };
  if (std::ranges::none_of(escaped, is_markup)) return escaped;
  const std::string plain = std::exchange(escaped, {});
  escaped.reserve(plain.size() + 16);
  for (auto start = plain.begin();;) {
    const auto markup = std::find_if(start, plain.end(), is_markup);
    escaped.append(std::string_view(start, markup));
    if (markup == plain.end()) return escaped;
    escaped += *markup == '<' ? "&lt;" : *markup == '>' ? "&gt;" : *markup == '&' ? "&amp;" : "&quot;";
    start = markup + 1;
  }
}

}  // namespace stackpipe
