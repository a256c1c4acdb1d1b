#pragma once

#include <string>
#include <vector>

#include "core/model/source.hpp"

namespace stackpipe {

/// Returns for each source the end of its name that tells the inputs apart: the file's name, with as few
/// folders as will do. The names are empty if there is only one input on each side of a comparison.
std::vector<std::string> short_input_names(const std::vector<Source>& sources);

}  // namespace stackpipe
