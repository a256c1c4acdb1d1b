#pragma once

#include "core/calls/call_codec.hpp"
#include "core/component/call_log.hpp"
#include "core/model/symbols.hpp"
#include "core/store/external_sort.hpp"
#include "core/store/resources.hpp"

namespace stackpipe {

/// Turns the events of a call log into samples, in bounded memory. One sort puts the events in time order, to
/// pair them into calls. A second puts the calls in the order of their starts, now that it is known how long
/// each is and which never end.
class CallAssembler {
 public:
  CallAssembler(const CallLog& log, const Limits& limits, const Resources& resources, Symbols& symbols)
      : log_(log),
        limits_(limits),
        symbols_(symbols),
        events_(std::in_place, resources.temp_dir, resources.samples_held),
        calls_(resources.temp_dir, resources.samples_held) {}

  /// The line indexes of `batch` count from `first_line`. Workers may keep interning during the call.
  void take_events(const Batch& batch, std::uint64_t first_line);

  /// Emits a sample for each interval between a thread's events, and skips ends that match no begin. Without
  /// `keeps_instants`, a thread's samples of zero length become one.
  void assemble(const std::string& input_name, bool keeps_instants,
                const std::function<void(const Batch&)>& take);

 private:
  void assemble_into(Batch& out, bool keeps_instants);

  CallLog log_;
  const Limits& limits_;
  Symbols& symbols_;
  std::optional<ExternalSort<CallEventCodec>> events_;
  ExternalSort<CallCodec> calls_;
  static constexpr std::uint64_t first_number = 1ULL << 62;  ///< Lower numbers are for events that go first.
  std::uint64_t events_taken_ = first_number;
  Time last_end_ = INT64_MIN;  ///< The latest end among the calls that needed no pairing.
  std::vector<ThreadId> named_threads_;
};

}  // namespace stackpipe
