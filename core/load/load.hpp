#pragma once

#include "core/load/collection.hpp"
#include "core/load/load_plan.hpp"

namespace stackpipe {

/// The step that reads a plan's inputs into `collection`, from its position on.
/// `on_pause` is called, if given, whenever the collection is in a state that reading could go on from.
void load_inputs(const LoadPlan& plan, Collection& collection, const std::function<void()>& on_pause = {});

}  // namespace stackpipe
