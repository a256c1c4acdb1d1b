#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// The name behind a C++, Rust or OCaml symbol, without its argument list. Any other symbol stays as it is.
std::string demangle(std::string_view symbol);

}  // namespace stackpipe
