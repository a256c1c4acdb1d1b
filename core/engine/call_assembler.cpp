#include "core/engine/call_assembler.hpp"

#include <map>

namespace stackpipe {
namespace {

/// An event or a call. Both are sorted in stores, and so travel as samples.
struct Call {
  Time start = 0;
  std::uint64_t length = 0;
  std::uint64_t number = 0;  ///< Its place in the input, or among the begins.
  ThreadId thread{};
  std::optional<FrameId> frame;
  std::uint64_t line = 0;
  std::uint64_t detail = 0;  ///< An event's kind, or how many callers a call has.

  [[nodiscard]] Time end() const {
    return static_cast<Time>(std::min<Int128>(Int128{start} + length, INT64_MAX));
  }

  [[nodiscard]] Sample packed(bool longest_first) const {
    return {.time = start,
            .period = static_cast<Time>(number),
            .ordinal = longest_first ? ~length : number,
            .stack = id_at<StackId>(frame ? index_of(*frame) + 1 : 0),
            .thread = thread,
            .labels = id_at<LabelsId>(detail),
            .values = {Value::from_billionths(length), Value::from_billionths(line)}};
  }

  static Call from(const Sample& sample) {
    return {sample.time,
            static_cast<std::uint64_t>(sample.values[0].billionths()),
            static_cast<std::uint64_t>(sample.period),
            sample.thread,
            sample.stack == StackId::empty ? std::nullopt
                                           : std::optional(id_at<FrameId>(index_of(sample.stack) - 1)),
            static_cast<std::uint64_t>(sample.values[1].billionths()),
            index_of(sample.labels)};
  }
};

std::uint64_t between(Time start, Time end) {
  return static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(start);
}

/// Pairs begins with ends, which come in time order.
class Pairing {
 public:
  Pairing(const CallLog& log, const Limit& depth, Symbols& symbols, SampleStore& calls, Batch& out)
      : log_(log), depth_(depth), symbols_(symbols), calls_(calls), out_(out) {}

  void add(Call event) {
    Thread& thread = threads_[event.thread];
    const auto kind = id_at<CallEvent>(event.detail);
    if (kind == CallEvent::end && !ends_innermost(thread, event)) return;
    if (kind == CallEvent::end) event.length = static_cast<std::uint64_t>(log_.end_tick);
    last_time_ = std::max(last_time_, event.end());
    // An end that counts its own tick may pass the next event, which then waits for it.
    thread.now = std::max(thread.now, kind == CallEvent::end ? event.end() : event.start);
    if (kind == CallEvent::end) return close(thread, thread.now);
    event.start = thread.now;
    event.number = begun_++;
    event.detail = thread.open.size();
    depth_.check(thread.open.size());
    if (kind == CallEvent::begin) return thread.open.push_back(event);
    if (kind == CallEvent::endless_call) return endless_.push_back(event);
    calls_.add(event.packed(log_.nests_by_length));
  }

  void finish() {
    if (log_.closing_time && Int128{*log_.closing_time} + log_.end_tick < last_time_) {
      out_.tally(
          {Tally::Kind::warning, "log", "with events after its trace_end, which were read all the same"});
    }
    for (const Call& call : endless_) threads_[call.thread].open.push_back(call);
    for (auto& [id, thread] : threads_) {
      while (!thread.open.empty()) {
        FrameText frame = symbols_.frame(thread.open.back().frame.value());
        frame.unfinished = true;
        thread.open.back().frame = symbols_.intern(frame);
        close(thread, std::max(thread.now, log_.closing_time.value_or(last_time_)));
        out_.tally({Tally::Kind::warning, "call",
                    "without an end, closed at the end of the trace and marked unfinished"});
      }
    }
  }

 private:
  struct Thread {
    std::vector<Call> open;
    Time now = INT64_MIN;
  };

  /// In unsorted input, a call's end may come after the begins of those that follow it at the same instant.
  void bring_up_named_call(std::vector<Call>& open, const Call& end) const {
    const auto has_name = [&](const Call& call) {
      return symbols_.name_id(*call.frame) == symbols_.name_id(*end.frame);
    };
    const auto found = std::find_if(open.rbegin(), open.rend(), [&](const Call& call) {
      return has_name(call) || call.start < end.start;
    });
    if (found != open.rend() && has_name(*found)) std::rotate(found.base() - 1, found.base(), open.end());
  }

  bool ends_innermost(Thread& thread, const Call& end) {
    const std::string_view name = end.frame ? symbols_.frame(*end.frame).name : "";
    if (thread.open.empty()) {
      out_.skip(end.line, "an end without a begin", name);
    } else if (log_.nests_by_length) {
      if (end.frame) bring_up_named_call(thread.open, end);
      return true;
    } else if (end.frame &&
               symbols_.name_id(*end.frame) != symbols_.name_id(thread.open.back().frame.value())) {
      out_.skip(end.line, "an end that does not match the innermost call", name);
    } else {
      return true;
    }
    return false;
  }

  void close(Thread& thread, Time time) {
    Call& call = thread.open.back();
    call.length = between(call.start, time);
    calls_.add(call.packed(log_.nests_by_length));
    thread.open.pop_back();
  }

  const CallLog& log_;
  const Limit& depth_;
  Symbols& symbols_;
  SampleStore& calls_;
  Batch& out_;
  std::map<ThreadId, Thread> threads_;
  std::vector<Call> endless_;
  std::uint64_t begun_ = 0;
  Time last_time_ = INT64_MIN;
};

/// Follows one thread's stack through its calls, which come in the order of their starts.
class Nesting {
 public:
  Nesting(const CallLog& log, ThreadId thread, std::shared_ptr<CallTree> tree, Batch& out)
      : log_(log), tree_(std::move(tree)), out_(out) {
    record_.thread = thread;
  }

  void add(const Call& call) {
    const auto has_ended = [&] {
      return log_.nests_by_length ? ends_.back() <= call.start : ends_.size() > call.detail;
    };
    while (!ends_.empty() && has_ended()) end_innermost();
    if (std::exchange(has_begun_, true)) pass_time_until(call.start);
    record_.time = call.start;
    record_.line = call.line;
    if (!ends_.empty() && call.end() > ends_.back()) {
      out_.tally({Tally::Kind::warning, "call", "cut short at the end of the call that it starts in"});
    }
    ends_.push_back(ends_.empty() ? call.end() : std::min(call.end(), ends_.back()));
    node_ = tree_->child(node_, call.frame.value());
  }

  void finish() {
    while (!ends_.empty()) end_innermost();
  }

 private:
  void end_innermost() {
    pass_time_until(ends_.back());
    ends_.pop_back();
    node_ = tree_->parent(node_);
  }

  /// A gap of no length is a sample too: it keeps two calls back to back apart.
  void pass_time_until(Time time) {
    const std::uint64_t gap = between(record_.time, time);
    record_.period = static_cast<Time>(std::min<std::uint64_t>(gap, INT64_MAX));
    record_.is_absent = ends_.empty();
    const std::array values{Value::whole(1), Value::from_billionths(Int128{gap} * billion / log_.unit)};
    out_.add(record_, tree_, node_, std::span(values).first(record_.is_absent ? 0 : 2));
    record_.time = time;
  }

  const CallLog& log_;
  std::shared_ptr<CallTree> tree_;
  Batch& out_;
  Record record_;
  bool has_begun_ = false;
  NodeId node_ = NodeId::root;
  std::vector<Time> ends_;
};

}  // namespace

void CallAssembler::take_events(const Batch& batch, std::uint64_t first_line) {
  for (std::size_t i = 0; i < batch.entries().size(); ++i) {
    const Record& record = batch.entries()[i].record;
    const auto kind = static_cast<std::uint64_t>(batch.values(i)[0].billionths());
    if (id_at<CallEvent>(kind) == CallEvent::thread_name) {
      named_threads_.push_back(record.thread);
      continue;
    }
    const auto frame = batch.frames(i).empty() ? std::nullopt : std::optional(batch.frames(i)[0]);
    const Call event{record.time,
                     static_cast<std::uint64_t>(record.period),
                     events_taken_++,
                     record.thread,
                     frame,
                     first_line + record.line,
                     kind};
    events_->add(event.packed(false));
  }
}

void CallAssembler::assemble(Batch& out) {
  const std::unique_ptr<SampleStore> calls = plan_.make_store(Order::global);
  Pairing pairing(log_, plan_.pipeline.limits.depth, symbols_, *calls, out);
  events_->replay([&](const Sample& event) { pairing.add(Call::from(event)); });
  events_.reset();
  pairing.finish();

  std::map<TrackId, ThreadId> names;
  for (const ThreadId thread : named_threads_) names[symbols_.track(thread)] = thread;
  const auto tree = std::make_shared<CallTree>(plan_.pipeline.limits.stacks);
  std::map<TrackId, Nesting> nestings;
  std::vector<Nesting*> by_first_call;
  calls->replay([&](const Sample& call) {
    const TrackId track = symbols_.track(call.thread);
    const auto [entry, is_new] =
        nestings.try_emplace(track, log_, names.try_emplace(track, call.thread).first->second, tree, out);
    if (is_new) by_first_call.push_back(&entry->second);
    entry->second.add(Call::from(call));
  });
  for (Nesting* nesting : by_first_call) nesting->finish();
}

}  // namespace stackpipe
