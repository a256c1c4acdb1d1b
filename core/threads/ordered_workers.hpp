#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

namespace stackpipe {

/// The three steps of each item of work. One worker takes an item and processes it, while it is in that
/// core's cache. Its result waits in a slot, which is not used again until it is committed.
struct OrderedSteps {
  /// Called by one worker at a time. Returns false if there are no more items.
  std::function<bool(std::size_t worker, std::size_t slot)> take;
  std::function<void(std::size_t worker, std::size_t slot)> process;
  /// Called by one worker at a time, in the order of `take`. Returns false to stop.
  std::function<bool(std::size_t slot)> commit;
};

/// Works on `workers` threads, this one among them. An exception is thrown here, once all items before its
/// own are committed.
void run_in_order(unsigned workers, std::size_t slots, const OrderedSteps& steps);

/// Calls `task` with each index below `count`, on up to `workers` threads. If several calls throw, the
/// exception of the lowest index is thrown here.
void run_each(unsigned workers, std::size_t count, const std::function<void(std::size_t index)>& task);

/// Calls both, at the same time if there is more than one worker.
void run_both(unsigned workers, const std::function<void()>& first, const std::function<void()>& second);

/// The cores that this process may use: those it may run on, or fewer under a container's CPU quota.
unsigned usable_cores();

/// Converts a cgroup's "QUOTA PERIOD" to cores, rounded up. Returns nothing if there is no limit.
std::optional<unsigned> cores_in_quota(std::string_view quota_and_period);

/// Calls `work`, which must not throw, on this thread and on others, `count` in all. If fewer threads can be
/// started, those must do all of the work.
void run_on_threads(unsigned count, const std::function<void()>& work);

}  // namespace stackpipe
