#pragma once

#include "core/engine/collection.hpp"
#include "core/engine/plan.hpp"

namespace stackpipe {

/// The first half of a run: reads the plan's inputs into `collection`, from its position on.
/// `on_pause` is called, if given, whenever the collection is in a state that reading could go on from.
void collect(const Plan& plan, Collection& collection, const std::function<void()>& on_pause = {});

}  // namespace stackpipe
