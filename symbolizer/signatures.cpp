#include "core/text/strings.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe {
namespace {

std::string_view without_qualifiers(std::string_view symbol) {
  for (std::size_t before = 0; before != symbol.size();) {
    before = symbol.size();
    for (const std::string_view qualifier : {" const", " volatile", " restrict", " &&", " &", " noexcept"}) {
      consume_suffix(symbol, qualifier);
    }
    if (symbol.ends_with(']')) symbol = symbol.substr(0, symbol.rfind(" [clone "));
  }
  return symbol;
}

/// Where the parenthesis opens that ends `text`.
std::size_t matching_open(std::string_view text) {
  if (!text.ends_with(')')) return npos;
  std::size_t depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return npos;
}

bool ends_with_word_operator(std::string_view name) {
  if (!consume_suffix(name, "operator")) return false;
  return name.empty() || !(is_letter(name.back()) || is_digit(name.back()) || name.back() == '_');
}

}  // namespace

std::string without_arguments(std::string_view symbol) {
  const std::size_t at_sign = symbol.find('@', symbol.rfind(')'));
  const std::string_view signature = without_qualifiers(symbol.substr(0, at_sign));
  const std::size_t open = matching_open(signature);
  if (open == npos || open == 0) return std::string(symbol);
  const std::string_view name = signature.substr(0, open);
  // `operator()`, `ns::(anonymous namespace)`, Go's `pkg.(*T)` and `name (remark)` have no argument list.
  if (ends_with_word_operator(name) || contains(":. ", name.substr(open - 1))) return std::string(symbol);
  return std::string(name).append(at_sign == npos ? "" : symbol.substr(at_sign));
}

}  // namespace stackpipe
