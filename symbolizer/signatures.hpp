#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// `symbol` without a trailing C++ argument list and its qualifiers. Parentheses elsewhere stay.
std::string without_arguments(std::string_view symbol);

}  // namespace stackpipe
