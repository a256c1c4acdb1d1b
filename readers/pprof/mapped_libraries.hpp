#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::pprof {

/// The frames at each address, outermost first.
using FramesByAddress = std::unordered_map<std::uint64_t, std::vector<FrameId>>;

/// Names the addresses of a gperftools profile by the memory map that ends it. That takes all of it, so the
/// head grows. Empty if it has no map.
FramesByAddress name_by_mapped_libraries(const OpenRequest& request);

}  // namespace stackpipe::pprof
