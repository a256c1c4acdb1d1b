#pragma once

#include <array>

namespace stackpipe::v8 {

/// The starts of the JSON paths in a profile. The inspector's reply has it all under "profile".
inline constexpr std::array wrappers{"", "profile.", "result.profile."};

}  // namespace stackpipe::v8
