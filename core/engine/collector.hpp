#pragma once

#include "core/engine/collection.hpp"
#include "core/engine/plan.hpp"

namespace stackpipe {

/// The first half of a run: reads the plan's inputs into `collection`, from its position on.
void collect(const Plan& plan, Collection& collection);

}  // namespace stackpipe
