#pragma once

#include "core/write/write.hpp"

namespace stackpipe {

/// Adds the notes that depend on both the profile and its writers: frames without names, negative values,
/// estimated stacks, and the metrics that are not shown.
void advise_on_profile(const WritePlan& plan, const ProfileTables& profile, Report& report);

}  // namespace stackpipe
