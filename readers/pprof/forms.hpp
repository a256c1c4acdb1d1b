#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::pprof {

/// Whether `start` looks like the beginning of a pprof protobuf.
bool is_binary_profile(std::string_view start);
OpenedInput open_binary(const OpenRequest& request);

// For each text form, `marks_*` matches a line unique to the form, and `fits_*` matches its other lines.

bool marks_traces(std::string_view line);
bool fits_traces(std::string_view line);
OpenedInput open_traces(const OpenRequest& request);

bool marks_raw(std::string_view line);
bool fits_raw(std::string_view line);
OpenedInput open_raw(const OpenRequest& request);

bool marks_top(std::string_view line);
bool fits_top(std::string_view line);
OpenedInput open_top(const OpenRequest& request);

bool marks_debug(std::string_view line);
bool fits_debug(std::string_view line);
OpenedInput open_debug(const OpenRequest& request);

/// The frames at each address, outermost first.
using FramesByAddress = std::unordered_map<std::uint64_t, std::vector<FrameId>>;

/// Symbolizes the addresses of a gperftools profile with the memory map at its end, growing the head as far
/// as it goes to reach the map. The result is empty if there is no map.
FramesByAddress name_by_mapped_libraries(const OpenRequest& request);

}  // namespace stackpipe::pprof
