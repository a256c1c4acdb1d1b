#include "core/threads/ordered_workers.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <numeric>
#include <vector>

namespace stackpipe {
namespace {

/// Whoever finds the oldest item ready commits it, so no worker waits for its turn.
class OrderedWorkers {
 public:
  OrderedWorkers(std::size_t slots, const OrderedSteps& steps) : steps_(steps), slots_(slots), free_(slots) {
    std::iota(free_.rbegin(), free_.rend(), 0);
  }

  void work() noexcept {
    const std::size_t worker = workers_++;
    while (const std::optional<std::size_t> slot = take_next(worker)) {
      attempt(*slot, [&] { steps_.process(worker, *slot); });
      deliver(*slot);
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Slot {
    std::exception_ptr failure;
    bool is_ready = false;
  };

  template <typename Step>
  void attempt(std::size_t slot, Step step) noexcept {
    try {
      if (!slots_[slot].failure) step();
    } catch (...) {
      slots_[slot].failure = std::current_exception();
    }
  }

  std::optional<std::size_t> take_next(std::size_t worker) {
    const std::scoped_lock taking(take_mutex_);
    if (has_taken_all_) return std::nullopt;
    std::unique_lock lock(slots_mutex_);
    slot_freed_.wait(lock, [&] { return has_stopped_ || !free_.empty(); });
    if (has_stopped_) return std::nullopt;
    const std::size_t slot = taken_.emplace_back(free_.back());
    free_.pop_back();
    lock.unlock();
    has_taken_all_ = true;
    attempt(slot, [&] { has_taken_all_ = !steps_.take(worker, slot); });
    return has_taken_all_ && !slots_[slot].failure ? std::nullopt : std::optional(slot);
  }

  void deliver(std::size_t slot) {
    std::unique_lock lock(slots_mutex_);
    slots_[slot].is_ready = true;
    if (is_committing_) return;
    is_committing_ = true;
    while (!has_stopped_ && !taken_.empty() && slots_[taken_.front()].is_ready) {
      const std::size_t oldest = taken_.front();
      bool goes_on = false;
      lock.unlock();
      attempt(oldest, [&] { goes_on = steps_.commit(oldest); });
      lock.lock();
      has_stopped_ = !goes_on;
      failure_ = slots_[oldest].failure;
      slots_[oldest].is_ready = false;
      taken_.pop_front();
      free_.push_back(oldest);
      slot_freed_.notify_all();
    }
    is_committing_ = false;
  }

  const OrderedSteps& steps_;
  std::atomic<std::size_t> workers_ = 0;

  std::mutex take_mutex_;
  bool has_taken_all_ = false;

  std::mutex slots_mutex_;
  std::condition_variable slot_freed_;
  std::vector<Slot> slots_;
  std::deque<std::size_t> taken_;  ///< The slots in use, oldest first.
  std::vector<std::size_t> free_;  ///< The last one freed is used next, as its memory is still in the cache.
  bool is_committing_ = false;
  bool has_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_order(unsigned workers, std::size_t slots, const OrderedSteps& steps) {
  OrderedWorkers pool(slots, steps);
  run_on_threads(workers, [&] { pool.work(); });
  pool.rethrow_failure();
}

void run_each(unsigned workers, std::size_t count, const std::function<void(std::size_t index)>& task) {
  // With a slot for each and one to spare, no worker waits for one.
  std::vector<std::size_t> indexes(count + 1);
  std::size_t taken = 0;
  run_in_order(
      static_cast<unsigned>(std::min<std::size_t>(workers, count)), indexes.size(),
      {.take = [&](std::size_t /*worker*/, std::size_t slot) { return (indexes[slot] = taken++) < count; },
       .process = [&](std::size_t /*worker*/, std::size_t slot) { task(indexes[slot]); },
       .commit = [](std::size_t /*slot*/) { return true; }});
}

void run_both(unsigned workers, const std::function<void()>& first, const std::function<void()>& second) {
  run_each(workers, 2, [&](std::size_t index) { index == 0 ? first() : second(); });
}

}  // namespace stackpipe
