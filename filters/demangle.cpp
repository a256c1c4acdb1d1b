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

/// perf takes Rust's older symbols for C++, which leaves their escapes and their hash.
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
      // Any other dollar sign is Java's or JavaScript's.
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

/// Without argument lists, as the perf reader names functions.
std::string demangled(std::string_view name) {
  std::string_view symbol = name.substr(0, std::min(name.find('@'), name.find("_[")));
  const std::string_view suffix = name.substr(symbol.size());
  // macOS puts one more underscore in front.
  if (symbol.starts_with("__Z") || symbol.starts_with("__R")) symbol.remove_prefix(1);
  if (symbol.starts_with("_Z") || symbol.starts_with("_R")) {
    if (const std::string plain = demangle(symbol); plain != symbol) return plain + std::string(suffix);
  }
  return finish_rust_name(name);
}

}  // namespace

FilterType demangle_filter() {
  return {.about = {.name = "demangle",
                    .summary = "Turns mangled and half-demangled C++ and Rust symbols into names",
                    .example = "demangle"},
          .make = [](const Options&, Profile& profile) {
            return std::make_unique<FrameRenamer>(profile, &FrameText::name, demangled);
          }};
}

}  // namespace stackpipe
