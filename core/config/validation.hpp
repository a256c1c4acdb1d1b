#pragma once

#include "core/config/pipeline.hpp"

namespace stackpipe {

/// Checks every key and value of a merged pipeline, whose variables are filled in. The result is whole only
/// if no mistake was noted.
Pipeline validate_pipeline(Tree& tree, const Registry& registry, Mistakes& mistakes);

}  // namespace stackpipe
