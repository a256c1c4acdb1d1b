// A checkpoint's checksum shows that it is as it was written, and these that it makes sense. Both throw
// DamagedData.
#pragma once

#include "core/load/collection.hpp"
#include "library/plan/plan.hpp"

namespace stackpipe {

/// All but the store.
void check_collection(const Collection& collection, const Plan& plan);

/// To be called for each stored sample.
SampleStore::Visit sample_check(const Collection& collection, const Plan& plan);

}  // namespace stackpipe
