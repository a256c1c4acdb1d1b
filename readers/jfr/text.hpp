#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::jfr {

// The text of `jfr print`.

Likeness sniff_text(const Head& head);
OpenedInput open_text(const OpenRequest& request);

}  // namespace stackpipe::jfr
