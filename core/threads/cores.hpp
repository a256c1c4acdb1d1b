#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace stackpipe {

/// The cores that this process may use: those it may run on, or fewer under a container's CPU quota.
unsigned usable_cores();

/// Converts a cgroup's "QUOTA PERIOD" to cores, rounded up. Returns nothing if there is no limit.
std::optional<unsigned> cores_in_quota(std::string_view quota_and_period);

/// Calls `work`, which must not throw, on this thread and on others, `count` in all. If fewer threads can be
/// started, those must do all of the work.
void run_on_threads(unsigned count, const std::function<void()>& work);

}  // namespace stackpipe
