// Checks that a loaded checkpoint is consistent, which its checksum cannot show. Both checks throw
// DamagedData.
#pragma once

#include "core/load/collection.hpp"
#include "library/plan/plan.hpp"

namespace stackpipe {

/// Checks everything except the store.
void check_collection(const Collection& collection, const Plan& plan);

/// Returns a check to be called for each stored sample.
SampleStore::Visit sample_check(const Collection& collection, const Plan& plan);

}  // namespace stackpipe
