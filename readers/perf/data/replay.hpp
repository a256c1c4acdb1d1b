#pragma once

#include <map>
#include <vector>

#include "readers/perf/data/stack_walker.hpp"
#include "readers/perf/data/wait_tracker.hpp"

namespace stackpipe::perf_data {

/// Goes through a recording in time order, and gives its samples a chunk at a time.
class Replay {
 public:
  Replay(const Recording& recording, const EventPlan& plan, const ModuleFinder& finder, Symbols& symbols,
         const Limits& limits);

  /// Returns false if no records were left.
  bool fill(SampleChunk& chunk);

  /// Once all is read, counts what was lost or left out.
  void tally(Batch& out) const;

 private:
  /// A sample whose user stack comes in a later record, when its thread leaves the kernel.
  struct Deferred {
    RawRecord record;
    std::string body;
    std::uint64_t cookie;
  };

  void take(const RawRecord& record);
  void take_sample(const RawRecord& record, std::optional<std::string_view> user_chain);
  void add_sample(std::size_t event, const SampleSink::Moment& moment, SampleSink::Stack stack,
                  std::uint64_t period);
  void take_deferred_chain(const RawRecord& record);
  void release_deferred(std::int32_t tid, std::uint64_t cookie, std::string_view user_chain);
  void finish();

  const FileHeader& header_;
  const EventPlan& plan_;
  OrderedRecords records_;
  Processes processes_;
  StackWalker walker_;
  SampleSink sink_;
  std::optional<WaitTracker> waits_;
  SampleFields sample_;
  std::map<std::int32_t, std::vector<Deferred>> deferred_;
  std::size_t deferred_count_ = 0;
  std::map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> last_totals_;  ///< By counter and thread.
  std::size_t chunk_size_ = 256;
  bool has_ended_ = false;
  std::uint64_t latest_time_ = 0;

  std::vector<std::uint64_t> left_out_;  ///< For each event.
  std::uint64_t lost_records_ = 0;
  std::uint64_t lost_samples_ = 0;
  std::uint64_t throttlings_ = 0;
};

}  // namespace stackpipe::perf_data
