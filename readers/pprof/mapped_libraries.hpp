#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::pprof {

/// The frames at each address, outermost first.
using FramesByAddress = std::unordered_map<std::uint64_t, std::vector<FrameId>>;

/// Symbolizes the addresses of a gperftools profile with the memory map at its end, growing the head as far
/// as it goes to reach the map. The result is empty if there is no map.
FramesByAddress name_by_mapped_libraries(const OpenRequest& request);

}  // namespace stackpipe::pprof
