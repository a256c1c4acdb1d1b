#pragma once

#include "pipeline/entries.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Checks every key and value of a merged pipeline, whose variables are filled in. The result is whole only
/// if no mistake was noted.
Pipeline validate_pipeline(Tree& tree, const Permissions& permissions, const Registry& registry,
                           Mistakes& mistakes);

/// Returns the options in `map`, or nothing if it has a mistake.
std::optional<Options> checked_options(const About& about, const Tree& map, Mistakes& mistakes);

/// Checks an entry that is switched off, except for the values that have variables.
void check_dormant(const Entry& entry, const std::string& section, Mistakes& mistakes);

}  // namespace stackpipe
