#include "core/files/path_template.hpp"

#include <fmt/core.h>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// Returns the offset of the first `{name}`, or npos.
std::size_t find_name(std::string_view text) {
  for (std::size_t at = text.find('{'); at != npos; at = text.find('{', at + 1)) {
    const std::size_t end = text.find('}', at);
    if (end == npos) break;
    if ((at == 0 || text[at - 1] != '$') && is_identifier(text.substr(at + 1, end - at - 1))) return at;
  }
  return npos;
}

}  // namespace

bool PathTemplate::is_one(std::string_view path) { return find_name(path) != npos; }

PathTemplate::PathTemplate(std::string_view text) {
  const std::size_t start = text.rfind('/', find_name(text)) + 1;
  glob_ = text.substr(0, start);
  std::string expression = "(?:^|/)";
  for (text.remove_prefix(start); !text.empty();) {
    if (find_name(text) == 0) {
      names_.emplace_back(take_until(text, '}').substr(1));
      glob_ += '*';
      expression += "([^/]+)";
      continue;
    }
    const bool is_class = text[0] == '[' && contains(text, "]");
    const std::string_view piece = text.substr(0, is_class ? text.find(']') + 1 : 1);
    text.remove_prefix(piece.size());
    glob_ += piece;
    const auto byte = static_cast<unsigned char>(piece[0]);
    expression += piece == "*"               ? "[^/]*"
                  : piece == "?" || is_class ? "[^/]"
                  : byte < 0x80              ? fmt::format("\\x{:02x}", byte)
                                             : std::string(piece);
  }
  pattern_ = Pattern(expression + '$');
}

std::optional<PathTemplate::Values> PathTemplate::match(std::string_view path) const {
  std::vector<std::string_view> groups;
  if (!pattern_.fault().empty() || !pattern_.capture(path, groups)) return std::nullopt;
  Values values;
  for (std::size_t i = 0; i < names_.size(); ++i) values.emplace_back(names_[i], groups[i]);
  return values;
}

}  // namespace stackpipe
