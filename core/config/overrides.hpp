#pragma once

#include "core/config/pipeline.hpp"
#include "core/config/tree.hpp"

namespace stackpipe {

/// Changes a pipeline, which is a map, as the command line says. New values are checked later, with the rest.
void apply_overrides(Tree& pipeline, const Overrides& overrides, const Registry& registry);

}  // namespace stackpipe
