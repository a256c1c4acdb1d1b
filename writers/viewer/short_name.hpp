#pragma once

#include <string_view>

namespace stackpipe::viewer {

/// Shortens a name for a narrow box, where every label would otherwise start with `std::` or `github.com/`.
/// The result has no package path, and at most one class or namespace.
inline std::string_view short_name(std::string_view name) {
  std::size_t start = 0;
  std::size_t last_scope = 0;
  int depth = 0;
  for (std::size_t at = 0; at + 1 < name.size() && (depth > 0 || name[at] != ' '); ++at) {
    const std::string_view rest = name.substr(at);
    if (depth == 0 && rest.starts_with("operator")) break;
    const char c = rest.front();
    if (c == '<' || c == '(' || c == '[' || c == '{') ++depth;
    if (c == '>' || c == ')' || c == ']' || c == '}') --depth;
    if (depth != 0) continue;
    if (c == '/') start = last_scope = at + 1;
    if (rest.starts_with("::") && at > 0 && name[at - 1] != ':') {
      start = last_scope;
      last_scope = at + 2;
    }
  }
  return name.substr(start);
}

}  // namespace stackpipe::viewer
