#pragma once

#include <stackpipe/tools.hpp>

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Throws a UsageError that gives the place and the cause of every mistake.
Pipeline conversion_pipeline(const Conversion& conversion, Overrides overrides, const Registry& registry);

}  // namespace stackpipe
