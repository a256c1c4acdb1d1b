#include "core/engine/call_assembler.hpp"

#include <map>

#include "core/component/counters.hpp"

namespace stackpipe {
namespace {

std::uint64_t between(Time start, Time end) {
  return static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(start);
}

/// Whether whole calls can skip the first sort. Only an end that counts its own tick could move their start.
bool needs_no_pairing(const CallLog& log) { return log.nests_by_length && log.end_tick == 0; }

/// Pairs begins with ends, which come in time order.
class Pairing {
 public:
  Pairing(const CallLog& log, const Limit& depth, Symbols& symbols, ExternalSort<CallCodec>& calls,
          Time last_time, Batch& out)
      : log_(log), depth_(depth), symbols_(symbols), calls_(calls), out_(out), last_time_(last_time) {}

  void add(const NumberedEvent& event) {
    Thread& thread = thread_of(event.thread);
    if (!thread.early_ends.empty() && event.time > thread.early_ends[0].time) resolve_early_ends(thread);
    if (event.kind == CallEvent::Kind::end) return take_end(thread, event);
    depth_.check(thread.open.size());
    Call call{event.time,
              static_cast<std::uint64_t>(event.length),
              needs_no_pairing(log_) ? event.number : begun_++,
              event.line,
              event.thread,
              event.frame.value(),
              static_cast<std::uint32_t>(thread.open.size()),
              log_.nests_by_length};
    last_time_ = std::max(last_time_, call.end());
    // An end that counts its own tick may pass the next event, which then waits for it.
    call.start = thread.now = std::max(thread.now, event.time);
    if (event.kind == CallEvent::Kind::begin) return thread.open.push_back(call);
    if (event.kind == CallEvent::Kind::endless_call) return endless_.push_back(call);
    calls_.add(call);
  }

  void finish() {
    for (auto& [id, thread] : threads_) resolve_early_ends(thread);
    if (log_.closing_time && Int128{*log_.closing_time} + log_.end_tick < last_time_) {
      out_.tally({core_counter("call.late_events")});
    }
    for (const Call& call : endless_) threads_[call.thread].open.push_back(call);
    for (auto& [id, thread] : threads_) {
      while (!thread.open.empty()) {
        FrameText frame = symbols_.frame(thread.open.back().frame);
        frame.unfinished = true;
        thread.open.back().frame = symbols_.intern(frame);
        close(thread, std::max(thread.now, log_.closing_time.value_or(last_time_)));
        out_.tally({core_counter("call.unfinished")});
      }
    }
  }

 private:
  /// Bounds the search among the events of one instant, so that no input takes quadratic time.
  static constexpr std::size_t most_passes = 1000;

  struct Thread {
    std::vector<Call> open;
    Time now = INT64_MIN;
    std::vector<CallEvent> early_ends;  ///< Of one instant. Each waits for the other events of that instant.
  };

  Thread& thread_of(ThreadId id) {
    Thread*& known = known_threads_[id];
    if (known == nullptr) known = &threads_[id];
    return *known;
  }

  void take_end(Thread& thread, const CallEvent& end) {
    if (!log_.nests_by_length || bring_up_call(thread.open, end)) return end_innermost(thread, end);
    thread.early_ends.push_back(end);
    depth_.check(thread.early_ends.size());
  }

  void resolve_early_ends(Thread& thread) {
    std::vector<CallEvent> ends = std::exchange(thread.early_ends, {});
    // Swapped ends of nested calls come outermost first.
    std::reverse(ends.begin(), ends.end());
    for (std::size_t passes = 0, before = 0; before != ends.size() && passes < most_passes; ++passes) {
      before = ends.size();
      std::erase_if(ends, [&](const CallEvent& end) {
        const bool has_call = bring_up_call(thread.open, end);
        if (has_call) end_innermost(thread, end);
        return has_call;
      });
    }
    for (const CallEvent& end : ends) {
      if (!thread.open.empty()) out_.tally({core_counter("call.misnamed_end")});
      end_innermost(thread, end);
    }
  }

  /// Makes the call that `end` is for the innermost, if there is one. Events of one instant may be listed in
  /// any order, so it may lie under calls that begin as it ends, and under calls that began together with it.
  bool bring_up_call(std::vector<Call>& open, const CallEvent& end) const {
    if (!end.frame) return !open.empty();
    std::optional<Time> innermost_start;
    for (std::size_t i = open.size(); i-- > 0 && open.size() - i <= most_passes;) {
      if (open[i].start < end.time && !innermost_start) innermost_start = open[i].start;
      if (innermost_start && open[i].start != *innermost_start) break;
      if (symbols_.name_id(open[i].frame) != symbols_.name_id(*end.frame)) continue;
      std::rotate(open.begin() + static_cast<std::ptrdiff_t>(i),
                  open.begin() + static_cast<std::ptrdiff_t>(i + 1), open.end());
      return true;
    }
    return false;
  }

  void end_innermost(Thread& thread, const CallEvent& end) {
    const auto skip = [&](std::string_view cause) {
      out_.skip(end.line, cause, end.frame ? symbols_.frame(*end.frame).name : "");
    };
    if (thread.open.empty()) return skip("an end without a begin");
    if (!log_.nests_by_length && end.frame &&
        symbols_.name_id(*end.frame) != symbols_.name_id(thread.open.back().frame))
      return skip("an end that does not match the innermost call");
    const auto time = static_cast<Time>(std::min<Int128>(Int128{end.time} + log_.end_tick, INT64_MAX));
    last_time_ = std::max(last_time_, time);
    thread.now = std::max(thread.now, time);
    close(thread, thread.now);
  }

  void close(Thread& thread, Time time) {
    Call& call = thread.open.back();
    call.length = between(call.start, time);
    calls_.add(call);
    thread.open.pop_back();
  }

  const CallLog& log_;
  const Limit& depth_;
  Symbols& symbols_;
  ExternalSort<CallCodec>& calls_;
  Batch& out_;
  std::map<ThreadId, Thread> threads_;
  IdMap<ThreadId, Thread*> known_threads_;
  std::vector<Call> endless_;
  std::uint64_t begun_ = 0;
  Time last_time_;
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
      return log_.nests_by_length ? ends_.back() <= call.start : ends_.size() > call.callers;
    };
    while (!ends_.empty() && has_ended()) end_innermost();
    if (std::exchange(has_begun_, true)) pass_time_until(call.start);
    record_.time = call.start;
    record_.line = call.line;
    if (!ends_.empty() && call.end() > ends_.back()) {
      out_.tally({core_counter("call.overlapping")});
    }
    ends_.push_back(ends_.empty() ? call.end() : std::min(call.end(), ends_.back()));
    node_ = tree_->child(node_, call.frame);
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
    const std::array values{
        Value::whole(1), Value::from_billionths(billionths_a_tick_ != 0 ? Int128{gap} * billionths_a_tick_
                                                                        : Int128{gap} * billion / log_.unit)};
    out_.add(record_, tree_, node_, std::span(values).first(record_.is_absent ? 0 : 2));
    record_.time = time;
  }

  const CallLog& log_;
  std::int64_t billionths_a_tick_ =
      billion % log_.unit == 0 ? billion / log_.unit : 0;  ///< It spares a division.
  std::shared_ptr<CallTree> tree_;
  Batch& out_;
  Record record_;
  bool has_begun_ = false;
  NodeId node_ = NodeId::root;
  std::vector<Time> ends_;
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
                      .nests_by_length = true};
      last_end_ = std::max(last_end_, call.end());
      calls_.add(call);
    } else {
      events_.value().add({event, events_taken_++});
    }
  }
}

void CallAssembler::assemble(const std::string& input_name, const std::function<void(const Batch&)>& take) {
  Batch batch;
  batch.drain_with(take);
  try {
    assemble_into(batch);
  } catch (const LimitError& error) {
    throw error.at(printable(input_name));
  }
  take(batch);
}

void CallAssembler::assemble_into(Batch& out) {
  Pairing pairing(log_, plan_.pipeline.limits.depth, symbols_, calls_, last_end_, out);
  events_.value().replay([&](const NumberedEvent& event) { pairing.add(event); });
  events_.reset();
  pairing.finish();

  std::map<TrackId, ThreadId> names;
  for (const ThreadId thread : named_threads_) names[symbols_.track(thread)] = thread;
  const auto tree = std::make_shared<CallTree>(plan_.pipeline.limits.stacks);
  std::map<TrackId, Nesting> nestings;
  std::vector<Nesting*> by_first_call;
  IdMap<ThreadId, Nesting*> by_thread;
  calls_.replay([&](const Call& call) {
    Nesting*& nesting = by_thread[call.thread];
    if (nesting == nullptr) {
      const TrackId track = symbols_.track(call.thread);
      const auto [entry, is_new] =
          nestings.try_emplace(track, log_, names.try_emplace(track, call.thread).first->second, tree, out);
      nesting = &entry->second;
      if (is_new) by_first_call.push_back(nesting);
    }
    nesting->add(call);
  });
  for (Nesting* nesting : by_first_call) nesting->finish();
}

}  // namespace stackpipe
