#include "core/calls/call_assembler.hpp"

#include <map>

#include "core/calls/call_pairing.hpp"
#include "core/component/counters.hpp"

namespace stackpipe {
namespace {

/// Rebuilds one thread's stack from its calls, which must come in order of start time.
class Nesting {
 public:
  Nesting(const CallLog& log, ThreadId thread, bool keeps_instants, std::shared_ptr<CallTree> tree,
          Batch& out)
      : log_(log), keeps_instants_(keeps_instants), tree_(std::move(tree)), out_(out) {
    record_.thread = thread;
  }

  void add(const Call& call) {
    const auto has_ended = [&] {
      if (!log_.nests_by_length) return open_.size() > call.callers;
      return open_.back().end < call.start ||
             (open_.back().end == call.start && open_.back().number != call.caller);
    };
    while (!open_.empty() && has_ended()) end_innermost();
    if (std::exchange(has_begun_, true)) pass_time_until(call.start);
    record_.time = call.start;
    record_.line = call.line;
    if (!open_.empty() && call.end() > open_.back().end)
      out_.tally({log_.nests_by_length ? core_counter("call.split") : core_counter("call.overlapping")});
    begin({call.end(), call.end(), call.number, call.frame});
  }

  void finish() {
    while (!open_.empty()) end_innermost();
    record_.is_gap = false;
    record_.period = 0;
    if (instants_ > 0) out_.add(record_, {}, std::array{Value::whole(instants_)});
  }

 private:
  struct OpenCall {
    Time end;  ///< No later than its caller's.
    Time own_end;
    std::uint64_t number;
    FrameId frame;
  };

  void begin(OpenCall call) {
    call.end = open_.empty() ? call.own_end : std::min(call.own_end, open_.back().end);
    open_.push_back(call);
    node_ = tree_->child(node_, call.frame);
  }

  /// A call that outlasts its caller goes on under the callers that remain, so that it keeps all of its time.
  void end_innermost() {
    constexpr std::size_t most_outlasting = 100;  // Without a bound, the work would be quadratic.
    const OpenCall call = open_.back();
    pass_time_until(call.end);
    open_.pop_back();
    node_ = tree_->parent(node_);
    if (call.own_end > call.end && log_.nests_by_length) {
      if (outlasting_.size() < most_outlasting) return outlasting_.push_back(call);
      out_.skip(record_.line, "the rest of a call, as over 100 outlast their caller at once", "");
    }
    if (!open_.empty() && open_.back().end == call.end) return;
    for (; !outlasting_.empty(); outlasting_.pop_back()) begin(outlasting_.back());
  }

  /// Emits the sample that ends at `time`. One of zero length separates back-to-back calls.
  void pass_time_until(Time time) {
    const std::uint64_t gap = between(record_.time, time);
    if (gap == 0 && !keeps_instants_) {
      instants_ += open_.empty() ? 0 : 1;
      return;
    }
    record_.period = static_cast<Time>(std::min<std::uint64_t>(gap, INT64_MAX));
    record_.is_gap = open_.empty();
    const std::array values{
        Value::whole(1), Value::from_billionths(billionths_a_tick_ != 0 ? Int128{gap} * billionths_a_tick_
                                                                        : Int128{gap} * billion / log_.unit)};
    out_.add(record_, tree_, node_, std::span(values).first(record_.is_gap ? 0 : 2));
    record_.time = time;
  }

  const CallLog& log_;
  bool keeps_instants_;
  std::uint64_t instants_ = 0;  ///< The samples of zero length that were only counted.
  std::int64_t billionths_a_tick_ =
      billion % log_.unit == 0 ? billion / log_.unit : 0;  ///< 0 if not a whole number. Saves a division.
  std::shared_ptr<CallTree> tree_;
  Batch& out_;
  Record record_;
  bool has_begun_ = false;
  NodeId node_ = NodeId::root;
  std::vector<OpenCall> open_;
  std::vector<OpenCall> outlasting_;  ///< Innermost first.
};

}  // namespace

void CallAssembler::take_events(const Batch& batch, std::uint64_t first_line) {
  for (CallEvent event : batch.calls()) {
    event.line += first_line;
    if (event.kind == CallEvent::Kind::thread_name) {
      named_threads_.push_back(event.thread);
    } else if (event.kind == CallEvent::Kind::whole_call && needs_no_pairing(log_)) {
      const Call call{.start = event.time,
                      .length = static_cast<std::uint64_t>(event.length),
                      .number = events_taken_++,
                      .line = event.line,
                      .thread = event.thread,
                      .frame = event.frame.value(),
                      .rank = static_cast<std::uint64_t>(event.length)};
      last_end_ = std::max(last_end_, call.end());
      calls_.add(call);
    } else {
      events_.value().add({event, events_taken_++ - (event.goes_first ? first_number : 0)});
    }
  }
}

void CallAssembler::assemble(const std::string& input_name, bool keeps_instants,
                             const std::function<void(const Batch&)>& take) {
  Batch batch;
  batch.drain_with(take);
  try {
    assemble_into(batch, keeps_instants);
  } catch (const LimitError& error) {
    throw error.at(printable(input_name));
  }
  take(batch);
}

void CallAssembler::assemble_into(Batch& out, bool keeps_instants) {
  CallPairing pairing(log_, limits_.depth, symbols_, calls_, last_end_, out);
  events_.value().replay([&](const NumberedEvent& event) { pairing.add(event); });
  events_.reset();
  pairing.finish();

  std::map<TrackId, ThreadId> names;
  for (const ThreadId thread : named_threads_) names[symbols_.track(thread)] = thread;
  const auto tree = std::make_shared<CallTree>(limits_.stacks);
  std::map<TrackId, Nesting> nestings;
  std::vector<Nesting*> by_first_call;
  IdMap<ThreadId, Nesting*> by_thread;
  calls_.replay([&](const Call& call) {
    Nesting*& nesting = by_thread[call.thread];
    if (nesting == nullptr) {
      const TrackId track = symbols_.track(call.thread);
      const auto [entry, is_new] = nestings.try_emplace(
          track, log_, names.try_emplace(track, call.thread).first->second, keeps_instants, tree, out);
      nesting = &entry->second;
      if (is_new) by_first_call.push_back(nesting);
    }
    nesting->add(call);
  });
  for (Nesting* nesting : by_first_call) nesting->finish();
}

}  // namespace stackpipe
