#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "core/calls/call_codec.hpp"
#include "core/component/batch.hpp"
#include "core/component/call_log.hpp"
#include "core/limits.hpp"
#include "core/model/symbols.hpp"
#include "core/store/external_sort.hpp"

namespace stackpipe {

inline std::uint64_t between(Time start, Time end) {
  return static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(start);
}

/// Whether whole calls can skip the first sort. Only a nonzero `end_tick` could move their start.
inline bool needs_no_pairing(const CallLog& log) { return log.nests_by_length && log.end_tick == 0; }

/// Pairs begins with ends, which come in time order.
class CallPairing {
 public:
  CallPairing(const CallLog& log, const Limit& depth, Symbols& symbols, ExternalSort<CallCodec>& calls,
              Time last_time, Batch& out)
      : log_(log), depth_(depth), symbols_(symbols), calls_(calls), out_(out), last_time_(last_time) {}

  void add(const NumberedEvent& event);
  void finish();

 private:
  struct Misnamed {
    Call call;
    std::uint64_t end_line;
  };

  struct Thread {
    std::vector<Call> open;
    Time now = INT64_MIN;
    std::vector<CallEvent> early_ends;  ///< Unmatched ends of one instant, held until that instant is over.
    bool has_retried_ends = false;      ///< Ends that stay unmatched are not tried again at each begin.
    /// Zero-length calls that began together with their caller. They are held until its rank is known.
    std::vector<Call> instants;
    /// For each name, the number of calls that a caller's end has closed and whose own end may still come.
    std::map<TextId, std::uint64_t> overtaken;
    /// Recent calls closed by an end with another name. If the right end follows, the first was a stray.
    std::deque<Misnamed> misnamed;
  };

  Thread& thread_of(ThreadId id);
  void take_end(Thread& thread, const CallEvent& end);
  void retry_early_ends(Thread& thread);
  void resolve_early_ends(Thread& thread);
  bool bring_up_call(std::vector<Call>& open, const CallEvent& end) const;
  void end_outer_calls(Thread& thread, std::vector<CallEvent>& ends);
  void take_unmatched_end(Thread& thread, const CallEvent& end);
  bool reopen_call(Thread& thread, const CallEvent& end);
  void keep_misnamed(Thread& thread, std::size_t most);
  void end_innermost(Thread& thread, const CallEvent& end);
  void mark_unfinished(Call& call);
  void close(Thread& thread, Time time);
  [[nodiscard]] TextId name_of(const CallEvent& end) const { return symbols_.name_id(end.frame.value()); }

  const CallLog& log_;
  const Limit& depth_;
  Symbols& symbols_;
  ExternalSort<CallCodec>& calls_;
  Batch& out_;
  std::map<ThreadId, Thread> threads_;
  IdMap<ThreadId, Thread*> known_threads_;
  IdMap<TextId, std::uint64_t> open_by_name_;  ///< Counts all threads. Saves a search on a stray end.
  std::vector<Call> endless_;
  std::uint64_t begun_ = 0;
  Time last_time_;
};

}  // namespace stackpipe
