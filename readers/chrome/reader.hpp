// The two ways to read a trace. `offset` is where the array of events opens, or 0 for a bare array.
#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::chrome {

/// Reads the B, E and X events as a log of calls.
OpenedInput open_slices(const OpenRequest& request, std::size_t offset);
/// Reads the V8 profiles in the events, and the trace's own list of samples.
OpenedInput open_samples(const OpenRequest& request, std::size_t offset);

}  // namespace stackpipe::chrome
