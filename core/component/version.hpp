#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace stackpipe {

/// Returns a version such as "1.2.0".
std::string_view program_version();

/// Parses `1`, `1.2` or `v1.2.3` into a form that can be compared.
std::optional<std::array<unsigned, 3>> parse_version(std::string_view text);

}  // namespace stackpipe
