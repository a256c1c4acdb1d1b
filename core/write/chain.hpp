#pragma once

#include "core/write/write.hpp"

namespace stackpipe {

/// Replays `samples` once, through the plan's filters to its writers, and adds their notes to `report`.
void run_chain(const WritePlan& plan, Collection& collection, std::shared_ptr<SampleStore> samples,
               Report& report, std::deque<Output>& outputs);

}  // namespace stackpipe
