#pragma once

#include <optional>
#include <string_view>

namespace stackpipe {

/// The cores that this process may use: those it may run on, or fewer under a container's CPU quota.
unsigned usable_cores();

/// The cores that a cgroup's quota amounts to, rounded up, from "QUOTA PERIOD". Nothing where there is no
/// limit.
std::optional<unsigned> cores_in_quota(std::string_view quota_and_period);

}  // namespace stackpipe
