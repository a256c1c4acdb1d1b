#pragma once

#include <cstddef>

#include "core/component/reader.hpp"

namespace stackpipe::chrome {

/// Reads V8's profiles in the events, and the list of samples beside them. `offset` is where the array of
/// events opens: 0 for a bare one.
OpenedInput open_samples(const OpenRequest& request, std::size_t offset);

}  // namespace stackpipe::chrome
