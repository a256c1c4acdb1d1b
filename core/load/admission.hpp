#pragma once

#include <vector>

#include "core/load/collection.hpp"
#include "core/load/load.hpp"

namespace stackpipe {

/// Enters an opened input into the collection, if it can be added to the inputs before it.
void admit_input(const std::string& name, const Contents& contents, const LoadPlan& plan,
                 Collection& collection);

/// Returns the profile's index of each metric of an input. Those that the profile lacks follow its last.
std::vector<std::size_t> metric_places(const Contents& contents, const ProfileTables& profile);

}  // namespace stackpipe
