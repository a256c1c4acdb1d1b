// JsonSlabs (.jslb), the binary container of samply and the Firefox Profiler. It holds a JSON document in
// which {"$s": N} stands for slab N, which is an array of numbers or more JSON.
#pragma once

#include <string>
#include <string_view>

#include "core/limits.hpp"

namespace stackpipe::firefox {

inline constexpr std::string_view slabs_magic = "\xDC\xDFJSLB";

/// Returns the document as plain JSON, within `whole_mib`. Throws a RunError with the place of any damage.
std::string json_from_slabs(std::string_view bytes, const std::string& name, const Limits& limits);

}  // namespace stackpipe::firefox
