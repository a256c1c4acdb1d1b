#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stackpipe::templates {

using Escape = std::string (*)(std::string_view text);

std::vector<std::string> output_kinds();

/// Returns the function that keeps a text from the profile text in this kind of output.
Escape escape_for(std::string_view kind);

}  // namespace stackpipe::templates
