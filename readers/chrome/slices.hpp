#pragma once

#include <cstddef>

#include "core/component/reader.hpp"

namespace stackpipe::chrome {

/// Reads the B, E and X events as a log of calls. `offset` is where the array of events opens: 0 for a bare
/// one.
OpenedInput open_slices(const OpenRequest& request, std::size_t offset);

}  // namespace stackpipe::chrome
