#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "readers/perf/line.hpp"

namespace stackpipe::perf {

/// Returns a frame line's function names, outermost first. Only a JVM frame with inlined calls has several.
std::vector<std::string> frame_names(const FrameLine& frame);

/// Like `frame_names`, for a symbol that is neither empty nor `[unknown]`.
std::vector<std::string> function_names(std::string_view symbol, CodeKind kind);

CodeKind code_kind(const FrameLine& frame);

}  // namespace stackpipe::perf
