#pragma once

#include <string_view>

namespace stackpipe {

/// Such as "1.2.0".
std::string_view program_version();

}  // namespace stackpipe
