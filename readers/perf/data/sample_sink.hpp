#pragma once

#include <tsl/robin_map.h>

#include <span>

#include "readers/perf/data/event_plan.hpp"
#include "readers/perf/data/processes/processes.hpp"
#include "readers/perf/data/sample_chunk.hpp"

namespace stackpipe::perf_data {

/// Adds samples and waits to a chunk, under the sources and metrics that the plan gives them.
class SampleSink {
 public:
  SampleSink(const EventPlan& plan, Symbols& symbols) : plan_(plan), symbols_(symbols) {}

  /// A stack that is in the chunk's sites.
  struct Stack {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  /// Where and when a sample or a wait was.
  struct Moment {
    Thread& thread;
    std::uint64_t offset;  ///< The file offset of its record.
    std::uint64_t time;
    std::optional<std::uint32_t> cpu;
  };

  enum class WaitState { blocked, preempted, running };

  void start(SampleChunk& chunk) { chunk_ = &chunk; }
  [[nodiscard]] std::vector<SiteId>& sites() { return chunk_->sites; }
  Stack add_stack(std::span<const SiteId> sites);

  /// The event must have a source.
  void add_sample(const EventPlan::Use& use, const Moment& moment, Stack stack, std::uint64_t period);

  /// The plan must have waits. A stretch of `running` counts only into the wall time.
  void add_wait(const Moment& moment, Stack stack, std::uint64_t duration, WaitState state);

  /// Adds a record of `perf record --off-cpu`, which is the sum of many waits.
  void add_total_of_waits(const Moment& moment, Stack stack, std::uint64_t duration);

 private:
  Record record_for(std::size_t source, const Moment& moment, std::optional<WaitState> state);

  const EventPlan& plan_;
  Symbols& symbols_;
  SampleChunk* chunk_ = nullptr;
  tsl::robin_map<std::uint64_t, LabelsId> labels_;
};

}  // namespace stackpipe::perf_data
