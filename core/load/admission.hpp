#pragma once

#include <vector>

#include "core/load/collection.hpp"
#include "core/load/load_plan.hpp"

namespace stackpipe {

/// Enters an opened input into the collection, if it can be added to the inputs before it.
void admit_input(const std::string& name, const Contents& contents, const LoadPlan& plan,
                 Collection& collection);

/// For each of an admitted input's metrics, its place in the profile.
std::vector<std::size_t> metric_places(const Contents& contents, const ProfileTables& profile);

}  // namespace stackpipe
