#pragma once

#include "core/config/pipeline.hpp"
#include "core/config/tree.hpp"

namespace stackpipe {

/// Applies the overrides to a pipeline as it was written, and checks every key and value.
Pipeline validate_pipeline(Tree tree, const Overrides& overrides, const Registry& registry);

}  // namespace stackpipe
