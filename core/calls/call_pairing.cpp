#include "core/calls/call_pairing.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/component/counters.hpp"

namespace stackpipe {
namespace {

/// Bounds the search among the events of one instant, so that no input takes quadratic time.
constexpr std::size_t most_passes = 1000;

}  // namespace

void CallPairing::add(const NumberedEvent& event) {
  Thread& thread = thread_of(event.thread);
  if (!thread.early_ends.empty() && event.time > thread.early_ends[0].time) resolve_early_ends(thread);
  if (event.kind == CallEvent::Kind::missing_end && !thread.open.empty()) mark_unfinished(thread.open.back());
  if (event.kind == CallEvent::Kind::end || event.kind == CallEvent::Kind::missing_end)
    return take_end(thread, event);
  // Swapped ends close the calls that were open before, rather than ones of the same names that begin now.
  if (!thread.early_ends.empty() && !std::exchange(thread.has_retried_ends, true)) retry_early_ends(thread);
  depth_.check(thread.open.size());
  Call call{event.time,
            static_cast<std::uint64_t>(event.length),
            needs_no_pairing(log_) ? event.number : begun_++,
            event.line,
            event.thread,
            event.frame.value(),
            static_cast<std::uint32_t>(thread.open.size()),
            log_.nests_by_length ? static_cast<std::uint64_t>(event.length) : 0};
  last_time_ = std::max(last_time_, call.end());
  // `end_tick` can push an end past the next event, which is then delayed to match.
  call.start = thread.now = std::max(thread.now, event.time);
  if (event.kind == CallEvent::Kind::whole_call) return calls_.add(call);
  if (event.kind == CallEvent::Kind::endless_call) return endless_.push_back(call);
  ++open_by_name_[symbols_.name_id(call.frame)];
  thread.open.push_back(call);
}

void CallPairing::finish() {
  for (auto& [id, thread] : threads_) resolve_early_ends(thread);
  if (log_.closing_time && Int128{*log_.closing_time} + log_.end_tick < last_time_) {
    out_.tally({core_counter("call.late_events")});
  }
  for (const Call& call : endless_) threads_[call.thread].open.push_back(call);
  for (auto& [id, thread] : threads_) {
    while (!thread.open.empty()) {
      mark_unfinished(thread.open.back());
      close(thread, std::max(thread.now, log_.closing_time.value_or(last_time_)));
    }
    for (const Call& call : thread.instants) calls_.add(call);
    keep_misnamed(thread, 0);
  }
}

CallPairing::Thread& CallPairing::thread_of(ThreadId id) {
  Thread*& known = known_threads_[id];
  if (known == nullptr) known = &threads_[id];
  return *known;
}

void CallPairing::take_end(Thread& thread, const CallEvent& end) {
  if (log_.nests_by_length) {
    if (bring_up_call(thread.open, end)) return end_innermost(thread, end);
    thread.early_ends.push_back(end);
    return depth_.check(thread.early_ends.size());
  }
  if (!thread.open.empty() && (!end.frame || name_of(end) == symbols_.name_id(thread.open.back().frame)))
    return end_innermost(thread, end);
  std::vector ends{end};
  end_outer_calls(thread, ends);
  if (!ends.empty()) take_unmatched_end(thread, end);
}

void CallPairing::retry_early_ends(Thread& thread) {
  std::vector<CallEvent>& ends = thread.early_ends;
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
  if (ends.empty()) thread.has_retried_ends = false;
}

void CallPairing::resolve_early_ends(Thread& thread) {
  retry_early_ends(thread);
  thread.has_retried_ends = false;
  std::vector<CallEvent> ends = std::exchange(thread.early_ends, {});
  if (ends.empty()) return;
  // The calls that began at this instant came after these ends, and stay open.
  std::vector<Call> later;
  for (; !thread.open.empty() && thread.open.back().start >= ends[0].time; thread.open.pop_back())
    later.push_back(thread.open.back());
  end_outer_calls(thread, ends);
  thread.open.insert(thread.open.end(), later.rbegin(), later.rend());
  for (const CallEvent& end : ends) take_unmatched_end(thread, end);
}

/// Moves the call that `end` closes to the top of `open`, and returns false if there is none. Simultaneous
/// events may come in any order, so the call may lie under calls that begin as it ends, or that began with
/// it.
bool CallPairing::bring_up_call(std::vector<Call>& open, const CallEvent& end) const {
  if (!end.frame) return !open.empty();
  std::optional<Time> innermost_start;
  for (std::size_t i = open.size(); i-- > 0 && open.size() - i <= most_passes;) {
    if (open[i].start < end.time && !innermost_start) innermost_start = open[i].start;
    if (innermost_start && open[i].start != *innermost_start) break;
    if (symbols_.name_id(open[i].frame) != name_of(end)) continue;
    std::rotate(open.begin() + static_cast<std::ptrdiff_t>(i),
                open.begin() + static_cast<std::ptrdiff_t>(i + 1), open.end());
    return true;
  }
  return false;
}

/// Closes the calls named by the simultaneous `ends`, and closes the calls inside them as unfinished. Ends
/// that name no open call stay in `ends`.
void CallPairing::end_outer_calls(Thread& thread, std::vector<CallEvent>& ends) {
  std::map<TextId, std::size_t> wanted;
  for (const CallEvent& end : ends) {
    if (end.frame && open_by_name_[name_of(end)] > 0) ++wanted[name_of(end)];
  }
  std::map<TextId, std::size_t> used;
  std::vector<bool> has_end;  // From the innermost call outward.
  for (auto call = thread.open.rbegin(); call != thread.open.rend() && !wanted.empty(); ++call) {
    const auto found = wanted.find(symbols_.name_id(call->frame));
    has_end.push_back(found != wanted.end());
    if (found == wanted.end()) continue;
    ++used[found->first];
    if (--found->second == 0) wanted.erase(found);
  }
  while (!has_end.empty() && !has_end.back()) has_end.pop_back();
  for (const bool is_finished : has_end) {
    if (!is_finished) {
      ++thread.overtaken[symbols_.name_id(thread.open.back().frame)];
      mark_unfinished(thread.open.back());
    }
    end_innermost(thread, ends[0]);
  }
  std::erase_if(ends, [&](const CallEvent& end) {
    if (!end.frame || used[name_of(end)] == 0) return false;
    --used[name_of(end)];
    return true;
  });
}

/// Trace Event JSON pairs ends without regard to their names, so an end may be named unlike its begin.
void CallPairing::take_unmatched_end(Thread& thread, const CallEvent& end) {
  const std::string_view name = end.frame ? symbols_.frame(*end.frame).name : "";
  if (const auto found = end.frame ? thread.overtaken.find(name_of(end)) : thread.overtaken.end();
      found != thread.overtaken.end()) {
    if (--found->second == 0) thread.overtaken.erase(found);
    return out_.skip(end.line, "an end that comes after the end of its caller", name);
  }
  if (reopen_call(thread, end)) return end_innermost(thread, end);
  if (thread.open.empty() || !log_.nests_by_length)
    return out_.skip(end.line, "an end without a begin", name);
  Call call = thread.open.back();
  thread.open.pop_back();
  --open_by_name_[symbols_.name_id(call.frame)];
  last_time_ = std::max(last_time_, thread.now = std::max(thread.now, end.time));
  call.rank = call.length = between(call.start, thread.now);
  thread.misnamed.push_back({call, end.line});
  keep_misnamed(thread, most_passes);
}

bool CallPairing::reopen_call(Thread& thread, const CallEvent& end) {
  const auto found =
      std::find_if(thread.misnamed.rbegin(), thread.misnamed.rend(), [&](const Misnamed& closed) {
        return end.frame && symbols_.name_id(closed.call.frame) == name_of(end) &&
               closed.call.callers == thread.open.size() &&
               (thread.open.empty() || thread.open.back().number < closed.call.number);
      });
  if (found == thread.misnamed.rend()) return false;
  out_.skip(found->end_line, "an end without a begin", "");
  thread.open.push_back(found->call);
  ++open_by_name_[name_of(end)];
  thread.misnamed.erase(std::next(found).base());
  return true;
}

void CallPairing::keep_misnamed(Thread& thread, std::size_t most) {
  for (; thread.misnamed.size() > most; thread.misnamed.pop_front()) {
    out_.tally({core_counter("call.misnamed_end")});
    calls_.add(thread.misnamed.front().call);
  }
}

void CallPairing::end_innermost(Thread& thread, const CallEvent& end) {
  const auto time = static_cast<Time>(std::min<Int128>(Int128{end.time} + log_.end_tick, INT64_MAX));
  last_time_ = std::max(last_time_, time);
  thread.now = std::max(thread.now, time);
  --open_by_name_[symbols_.name_id(thread.open.back().frame)];
  close(thread, thread.now);
}

void CallPairing::mark_unfinished(Call& call) {
  FrameText frame = symbols_.frame(call.frame);
  frame.unfinished = true;
  call.frame = symbols_.intern(frame);
  out_.tally({core_counter("call.unfinished")});
}

/// A zero-length call belongs to the call that was open around it, whatever else starts or ends just then. So
/// it ranks next to a caller that starts with it, and before all other calls at that time.
void CallPairing::close(Thread& thread, Time time) {
  Call call = thread.open.back();
  thread.open.pop_back();
  call.length = between(call.start, time);
  if (!log_.nests_by_length) return calls_.add(call);

  if (call.length == 0 && !thread.open.empty()) call.caller = thread.open.back().number;
  call.rank = call.caller ? UINT64_MAX : call.length;
  if (call.caller && thread.open.back().start == call.start) {
    thread.instants.push_back(call);
    return depth_.check(thread.instants.size());
  }
  for (; !thread.instants.empty() && thread.instants.back().number > call.number;
       thread.instants.pop_back()) {
    thread.instants.back().rank = call.rank;
    calls_.add(thread.instants.back());
  }
  calls_.add(call);
}

}  // namespace stackpipe
