#pragma once

#include "core/load/collection.hpp"
#include "core/load/load_plan.hpp"

namespace stackpipe {

/// Reads a plan's inputs into `collection`, starting at its position. `on_pause`, if given, is called
/// whenever the collection is in a state from which reading could resume.
void load_inputs(const LoadPlan& plan, Collection& collection, const std::function<void()>& on_pause = {});

}  // namespace stackpipe
