#pragma once

#include <vector>

#include "core/engine/collection.hpp"
#include "core/engine/plan.hpp"

namespace stackpipe {

/// Opens an input with a reader, unless it is empty or plainly of another format.
OpenedInput open_input(const ReaderType& type, const OpenRequest& request);

/// Throws a UsageError for a log of calls, which cannot be added up without loss.
void require_summable(const std::string& name, const Contents& contents);

/// Enters an opened input into the collection, if it fits the pipeline and the inputs before it.
void admit_input(const std::string& name, const Contents& contents, const Plan& plan, Collection& collection);

/// For each of an admitted input's metrics, its place in the profile.
std::vector<std::size_t> metric_places(const Contents& contents, const Profile& profile);

}  // namespace stackpipe
