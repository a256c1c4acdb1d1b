#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// Lists how two sets of folded stacks differ, or returns "". Order and spacing are ignored.
std::string stack_difference(std::string_view expected, std::string_view actual);

}  // namespace stackpipe
