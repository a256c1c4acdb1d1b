#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// How two sets of folded stacks differ, as lines; empty if they do not. Order and spacing do not count.
std::string stack_difference(std::string_view expected, std::string_view actual);

}  // namespace stackpipe
