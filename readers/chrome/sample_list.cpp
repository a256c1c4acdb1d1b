#include "readers/chrome/sample_list.hpp"

#include <algorithm>

#include "core/text/escape.hpp"
#include "readers/shared/counters.hpp"
#include "readers/v8/call_frame.hpp"

namespace stackpipe::chrome {

void SampleList::take_sample(const JsonValue& sample, std::uint64_t line, Batch& out) {
  const Time time = v8::time_from(text_in(&sample, "ts"));
  const std::string_view frame = text_in(&sample, "sf");
  if (time == v8::no_number || frame.empty()) {
    out.count_lines(1);
    return out.skip(line, "a sample needs an 'sf', and a 'ts' in microseconds", "");
  }
  if (const JsonValue* weight = sample.find("weight"); weight != nullptr && v8::id_from(weight->text) != 1)
    out.tally({counter("chrome.sample_weight")});
  held_.add(sizeof(v8::Pacer::Tick));
  std::vector<v8::Pacer::Tick>& ticks = ticks_[threads_.of(sample).ids];
  ticks.push_back({time, ticks.size(), number_of(frame), line});
}

void SampleList::take_frames(const JsonValue& frames, std::uint64_t line) {
  if (frames.kind != JsonValue::Kind::object && frames.extent > 1)
    output_.fail(line, "'stackFrames' must be an object with a member for each frame");
  v8::NodeTable& nodes = nodes_ ? *nodes_ : nodes_.emplace(output_.make_nodes(line));
  for (const JsonValue& frame : frames) {
    const std::string_view name = text_in(&frame, "name");
    const std::int64_t id = number_of(frame.key);
    if (!nodes.list(id, symbols_.intern(FrameText{name.empty() ? "[unknown]" : name})))
      output_.fail(line, "the stack frame " + in_quotes(frame.key) + " is listed twice");
    if (const JsonValue* const parent = frame.find("parent")) nodes.set_parent(id, number_of(parent->text));
  }
}

std::int64_t SampleList::number_of(std::string_view frame_id) {
  if (const auto known = numbers_.find(frame_id); known != numbers_.end()) return known->second;
  // An entry here, and one among the nodes.
  held_.add(160 + frame_id.size());
  return numbers_.emplace(frame_id, std::ssize(numbers_)).first->second;
}

void SampleList::hand_over(Batch& out) {
  if (ticks_.empty()) return;
  if (!nodes_) output_.fail(ticks_.begin()->second.front().line, "the trace has samples, but no stackFrames");
  // The format lets a sample go without a pid. It is then of the one process that has its tid, if there is
  // one.
  std::map<std::int64_t, std::vector<std::int64_t>> pids_by_tid;
  for (const auto& [ids, thread] : threads_.all()) {
    if (ids.first != 0 && !ticks_.contains(ids)) pids_by_tid[ids.second].push_back(ids.first);
  }
  for (auto& [ids, ticks] : ticks_) {
    const std::vector<std::int64_t>& pids = pids_by_tid[ids.second];
    v8::Pacer pacer = output_.make_pacer(
        ids.first == 0 && pids.size() == 1 ? Threads::Ids{pids[0], ids.second} : ids, *nodes_, out);
    std::ranges::sort(ticks);
    for (const v8::Pacer::Tick& tick : ticks) pacer.add(tick);
    pacer.finish(v8::no_number);
  }
}

}  // namespace stackpipe::chrome
