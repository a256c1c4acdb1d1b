#include "symbolizer/demangle.hpp"

#include <array>

#include "filters/builtin.hpp"
#include "filters/shared/frame_renamer.hpp"

namespace stackpipe {
namespace {

std::optional<char> rust_escape(std::string_view code) {
  constexpr std::array<std::pair<std::string_view, char>, 8> named{{{"LT", '<'},
                                                                    {"GT", '>'},
                                                                    {"LP", '('},
                                                                    {"RP", ')'},
                                                                    {"RF", '&'},
                                                                    {"BP", '*'},
                                                                    {"C", ','},
                                                                    {"SP", '@'}}};
  for (const auto& [name, character] : named) {
    if (code == name) return character;
  }
  const auto number =
      code.size() == 3 && consume_prefix(code, "u") ? parse_integer<int>(code, 16) : std::nullopt;
  return number >= ' ' && number <= '~' ? std::optional(static_cast<char>(*number)) : std::nullopt;
}

/// Finishes a legacy Rust symbol that perf demangled as C++, which leaves its escapes and its hash.
std::string finish_rust_name(std::string_view name) {
  constexpr std::size_t hash_size = 19;
  std::string_view rest = name;
  const std::string_view end = name.substr(name.size() - std::min(name.size(), hash_size));
  const bool has_hash = end.size() == hash_size && end.starts_with("::h") && is_hex(end.substr(3));
  if (has_hash) rest.remove_suffix(hash_size);
  std::string plain;
  bool has_escape = false;
  while (!rest.empty()) {
    if (rest.starts_with("_$") && (plain.empty() || plain.ends_with("::"))) rest.remove_prefix(1);
    if (consume_prefix(rest, "..")) {
      plain += "::";
    } else if (consume_prefix(rest, "$")) {
      // A dollar sign that starts no Rust escape means a Java or JavaScript name, which is left alone.
      const auto character = contains(rest, "$") ? rust_escape(take_until(rest, '$')) : std::nullopt;
      if (!character) return std::string(name);
      plain += *character;
      has_escape = true;
    } else {
      plain += rest.front();
      rest.remove_prefix(1);
    }
  }
  return has_hash || (has_escape && contains(plain, "::")) ? plain : std::string(name);
}

/// Demangles a name and omits its argument lists, as the perf reader does.
std::string demangled(std::string_view name) {
  std::string_view symbol = name.substr(0, name.find('@'));
  const std::string_view suffix = name.substr(symbol.size());
  // macOS puts one more underscore in front.
  if (symbol.starts_with("__Z") || symbol.starts_with("__R")) symbol.remove_prefix(1);
  if (symbol.starts_with("_Z") || symbol.starts_with("_R")) {
    if (const std::string plain = demangle(symbol); plain != symbol) return plain + std::string(suffix);
  }
  return finish_rust_name(name);
}

bool starts_with_word(std::string_view text, std::string_view word) {
  return consume_prefix(text, word) &&
         (text.empty() || !(is_letter(text.front()) || is_digit(text.front()) || text.front() == '_'));
}

/// Whether a function's name may start at `rest`, which follows a space outside all brackets. A qualifier may
/// also follow such a space, as in `A::f() const::{lambda()#1}`.
bool may_start_name(std::string_view rest) {
  return !rest.starts_with('&') && !starts_with_word(rest, "const") && !starts_with_word(rest, "volatile");
}

/// Only a template's symbol holds its return type. A name whose brackets do not pair stays whole.
std::string_view without_return_type(std::string_view name) {
  if (!name.substr(0, name.find('@')).ends_with('>')) return name;
  std::size_t start = 0;
  int parentheses = 0;
  int angles = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    if (c == '(' || c == '{') ++parentheses;
    if (c == ')' || c == '}') --parentheses;
    // Within parentheses, `<` and `>` may be comparisons.
    if (parentheses != 0) continue;
    if (c == '<') ++angles;
    if (c == '>') --angles;
    if (angles < 0) return name;
    if (angles > 0) continue;
    // An operator's own name may hold spaces and lone brackets.
    if ((at == start || name[at - 1] == ':') && starts_with_word(name.substr(at), "operator")) break;
    if (c == ' ' && may_start_name(name.substr(at + 1))) start = at + 1;
  }
  // In `thunk to f<int>` or `vtable for A<int>`, the words before the name are not a return type.
  const std::string_view before = name.substr(0, start);
  const bool is_type = !before.ends_with(" to ") && !before.ends_with(" for ");
  return is_type && parentheses == 0 && angles == 0 ? name.substr(start) : name;
}

std::string without_signature(std::string_view name) {
  return std::string(without_return_type(without_arguments(name)));
}

std::unique_ptr<Filter> make_demangler(const Options& options, ProfileTables& profile) {
  const auto rewrite = [strips = options.flag("strip_signatures")](const FrameText& frame) {
    return strips ? without_signature(demangled(frame.name)) : demangled(frame.name);
  };
  return std::make_unique<FrameRenamer>(profile, &FrameText::name, rewrite);
}

}  // namespace

FilterType demangle_filter() {
  return {
      .about = {.name = "demangle",
                .summary = "Turns mangled and half-demangled C++ and Rust symbols into names",
                .example = "demangle",
                .options =
                    {{.name = "strip_signatures",
                      .type = OptionType::flag,
                      .default_value = "false",
                      .help =
                          "Also remove the argument lists and return types of names that come demangled."}}},
      .make = make_demangler};
}

}  // namespace stackpipe
