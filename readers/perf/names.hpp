#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "readers/perf/line.hpp"

namespace stackpipe::perf {

/// The names for a frame line, outermost first: one, but for JVM frames with others inlined in them.
std::vector<std::string> frame_names(const FrameLine& frame);

/// The same for a symbol that is known.
std::vector<std::string> function_names(std::string_view symbol, CodeKind kind);

CodeKind code_kind(const FrameLine& frame);

}  // namespace stackpipe::perf
