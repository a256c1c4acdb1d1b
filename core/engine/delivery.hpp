#pragma once

#include <deque>

#include "core/engine/collection.hpp"
#include "core/engine/plan.hpp"

namespace stackpipe {

/// The second half of a run: passes the collected samples through the filters to the writers, which write to
/// `outputs` in their order. Uses up the collection's store.
void deliver(const Plan& plan, Collection& collection, std::deque<Output>& outputs);

}  // namespace stackpipe
