#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::jfr {

/// Opens a binary JFR file.
OpenedInput open_recording(const OpenRequest& request);

}  // namespace stackpipe::jfr
