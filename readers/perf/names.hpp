#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "readers/perf/line.hpp"

namespace stackpipe::perf {

/// `symbol` without a trailing C++ argument list and its qualifiers. Parentheses elsewhere stay.
std::string without_arguments(std::string_view symbol);

/// The names for a frame line, outermost first: one, but for JVM frames with others inlined in them.
std::vector<std::string> frame_names(const FrameLine& frame);

CodeKind code_kind(const FrameLine& frame);

}  // namespace stackpipe::perf
