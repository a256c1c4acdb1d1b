#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::jfr {

/// Opens a binary JFR file.
OpenedInput open_recording(const OpenRequest& request);

// These two handle the text that `jfr print` writes.

Likeness sniff_text(const Head& head);
OpenedInput open_text(const OpenRequest& request);

}  // namespace stackpipe::jfr
