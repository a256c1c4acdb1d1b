// Loads the formats that are declared in YAML: in a file of their own, or under a pipeline's `formats`.
#pragma once

#include "pipeline/layers.hpp"

namespace stackpipe {

/// Adds the formats of a pipeline and of all that it extends. Returns their names.
std::vector<std::string> add_formats(const std::vector<Layer>& layers, Registry& registry,
                                     Mistakes& mistakes);

/// Adds the formats that ship with stackpipe, from their YAML.
void add_built_in_formats(const std::vector<std::string_view>& texts, Registry& registry);

/// Adds the format that a file declares, or those of a pipeline. Throws a UsageError with every mistake.
void load_formats(const std::string& path, Registry& registry);

}  // namespace stackpipe
