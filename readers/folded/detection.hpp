#pragma once

#include <string_view>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::folded {

/// How much the first lines of a file, less blank ones and comments, look like folded stacks. The parser
/// takes any text, so this asks for what only stacks have.
Likeness likeness_of(const std::vector<std::string_view>& records);

}  // namespace stackpipe::folded
