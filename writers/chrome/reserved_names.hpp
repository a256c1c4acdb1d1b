#pragma once

#include <string_view>

namespace stackpipe::chrome {

/// Whether a viewer takes a slice of this name for one of Chrome's own events, and fails on it.
bool is_reserved_name(std::string_view name);

}  // namespace stackpipe::chrome
