#pragma once

#include <map>
#include <span>

#include "readers/perf/data/file/sample_fields.hpp"
#include "readers/perf/data/sample_sink.hpp"

namespace stackpipe::perf_data {

/// Pairs each switch of a thread off the CPU with its switch back, and makes a wait of the time between.
class WaitTracker {
 public:
  /// With `running`, the time on the CPU is added too, under that site, as no event samples it.
  WaitTracker(Processes& processes, SampleSink& sink, std::optional<SiteId> running)
      : processes_(processes), sink_(sink), running_(running) {}

  /// The stack of a sample that was taken as the thread was about to be switched out.
  void note_stack(std::int32_t tid, std::span<const SiteId> sites) {
    threads_[tid].stack.assign(sites.begin(), sites.end());
  }

  void take_switch(const RawRecord& record, const Origin& origin);

  /// Ends the thread's last stretch on the CPU.
  void take_exit(const RawRecord& record, const Origin& origin);

  /// Ends the waits that are still open, at `time`.
  void finish(std::uint64_t time);

  [[nodiscard]] std::uint64_t waits_without_stack() const { return waits_without_stack_; }

 private:
  struct Stretch {
    std::uint64_t since;
    std::uint64_t offset;
    std::int32_t pid;
    SampleSink::WaitState state;
  };

  struct Tracked {
    std::optional<Stretch> stretch;
    std::vector<SiteId> stack;
  };

  void end_stretch(std::int32_t tid, Tracked& tracked, std::uint64_t time);

  Processes& processes_;
  SampleSink& sink_;
  std::optional<SiteId> running_;
  std::map<std::int32_t, Tracked> threads_;
  std::uint64_t waits_without_stack_ = 0;
};

}  // namespace stackpipe::perf_data
