// The parts of `write_outputs` that have files of their own.
#pragma once

#include "core/write/write.hpp"

namespace stackpipe {

/// Replays `samples` once, through the plan's filters to its writers, and adds their notes to `report`.
void run_chain(const WritePlan& plan, Collection& collection, std::shared_ptr<SampleStore> samples,
               Report& report, std::deque<Output>& outputs);

/// Adds the notes that depend on both the profile and its writers: frames without names, negative values,
/// estimated stacks, and the metrics that are not shown.
void advise_on_profile(const WritePlan& plan, const ProfileTables& profile, Report& report);

}  // namespace stackpipe
