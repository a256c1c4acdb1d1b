#include "readers/perf/data/wait_tracker.hpp"

#include <array>

namespace stackpipe::perf_data {

void WaitTracker::take_switch(const RawRecord& record, const Origin& origin) {
  using enum SampleSink::WaitState;
  // The idle task does not wait, and a thread that has exited does not come back.
  if (origin.tid <= 0 || processes_.thread(origin.pid, origin.tid).has_exited) {
    threads_.erase(origin.tid);
    return;
  }
  Tracked& tracked = threads_[origin.tid];
  const bool is_out = record.has_misc_bit(13);
  const SampleSink::WaitState state = !is_out ? running : record.has_misc_bit(14) ? preempted : blocked;
  // Two switches the same way show that records were lost, and so how long the stretch lasted is not known.
  if (tracked.stretch && (tracked.stretch->state == running) == is_out)
    end_stretch(origin.tid, tracked, origin.time);
  if (!is_out) tracked.stack.clear();
  tracked.stretch = {origin.time, record.offset, origin.pid, state};
}

void WaitTracker::take_exit(const RawRecord& record, const Origin& origin) {
  const auto tracked = threads_.find(record.fields().read<std::array<std::int32_t, 4>>()[2]);
  if (tracked == threads_.end()) return;
  if (tracked->second.stretch) end_stretch(tracked->first, tracked->second, origin.time);
  threads_.erase(tracked);
}

void WaitTracker::finish(std::uint64_t time) {
  for (auto& [tid, tracked] : threads_) {
    if (tracked.stretch) end_stretch(tid, tracked, time);
  }
}

void WaitTracker::end_stretch(std::int32_t tid, Tracked& tracked, std::uint64_t time) {
  const Stretch& stretch = tracked.stretch.value();
  const bool was_running = stretch.state == SampleSink::WaitState::running;
  if (time <= stretch.since || (was_running && !running_)) return;
  if (!was_running && tracked.stack.empty()) ++waits_without_stack_;
  const std::span<const SiteId> stack = was_running ? std::span(&*running_, 1) : std::span(tracked.stack);
  sink_.add_wait({processes_.thread(stretch.pid, tid), stretch.offset, stretch.since, std::nullopt},
                 sink_.add_stack(stack), time - stretch.since, stretch.state);
}

}  // namespace stackpipe::perf_data
