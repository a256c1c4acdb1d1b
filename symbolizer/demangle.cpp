#include "symbolizer/demangle.hpp"

// The C library declares basename, and libiberty would again, differently.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <cstdlib>
#include <memory>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// `List__map_$2b` is `List.map_+`.
std::string ocaml_name(std::string_view rest) {
  std::string name;
  while (!rest.empty()) {
    if (consume_prefix(rest, "__")) {
      name += '.';
    } else if (rest.size() >= 3 && rest[0] == '$' && is_hex(rest.substr(1, 2))) {
      name += static_cast<char>(parse_integer<int>(rest.substr(1, 2), 16).value_or(0));
      rest.remove_prefix(3);
    } else {
      name += rest.front();
      rest.remove_prefix(1);
    }
  }
  return name;
}

}  // namespace

std::string demangle(std::string_view symbol) {
  if (symbol.starts_with("_Z") || symbol.starts_with("_R")) {
    // libiberty's own limit of 1,024 bytes is too low for templates. It recurses, so some limit must stay.
    constexpr std::size_t longest = 1 << 14;
    const int options =
        symbol.size() <= longest && symbol.starts_with("_Z") ? DMGL_AUTO | DMGL_NO_RECURSE_LIMIT : DMGL_AUTO;
    const std::unique_ptr<char, void (*)(void*)> plain(cplus_demangle(std::string(symbol).c_str(), options),
                                                       std::free);
    // A thunk keeps its argument list whatever the options are.
    if (plain) return without_arguments(plain.get());
  }
  const bool is_ocaml =
      symbol.size() > 4 && symbol.starts_with("caml") && symbol[4] >= 'A' && symbol[4] <= 'Z';
  return is_ocaml ? ocaml_name(symbol.substr(4)) : std::string(symbol);
}

}  // namespace stackpipe
