#pragma once

#include <span>

#include "core/component/registry.hpp"
#include "library/plan/inputs.hpp"

namespace stackpipe {

/// Throws a PlacedError if there is a profile at `path` that stackpipe did not write.
void refuse_to_replace_recording(const std::string& path, const std::string& place,
                                 std::span<const PlannedInput> inputs, const Registry& registry);

}  // namespace stackpipe
