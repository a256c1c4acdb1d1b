#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// The name behind a C++, Rust or OCaml symbol, without its argument list. Any other symbol stays as it is.
std::string demangle(std::string_view symbol);

/// `symbol` without a trailing C++ argument list and its qualifiers. Parentheses elsewhere stay.
std::string without_arguments(std::string_view symbol);

}  // namespace stackpipe
