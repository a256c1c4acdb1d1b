#include "readers/chrome/sample_list.hpp"

#include <algorithm>

#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "readers/v8/call_frame.hpp"

namespace stackpipe::chrome {

namespace {

/// Estimates when the last sample ends, from its weight and the thread's median time per unit of weight.
Time end_of(const std::vector<v8::Pacer::Tick>& ticks) {
  std::vector<Int128> periods;
  for (std::size_t i = 1; i < ticks.size(); ++i) {
    if (ticks[i - 1].weight > 0)
      periods.push_back((Int128{ticks[i].time} - ticks[i - 1].time) / ticks[i - 1].weight);
  }
  if (periods.empty()) return v8::no_number;
  const auto median = periods.begin() + (std::ssize(periods) - 1) / 2;
  std::ranges::nth_element(periods, median);
  return static_cast<Time>(std::min<Int128>(ticks.back().time + *median * ticks.back().weight, INT64_MAX));
}

}  // namespace

void SampleList::take_sample(const JsonValue& sample, std::uint64_t line, Batch& out) {
  const Time time = v8::time_from(text_in(&sample, "ts"));
  const std::string_view frame = text_in(&sample, "sf");
  const JsonValue* const stated = sample.find("weight");
  const auto weight = stated != nullptr ? parse_whole<std::uint32_t>(stated->text) : 1;
  if (time == v8::no_number || frame.empty() || !weight) {
    out.count_lines(1);
    return out.skip(line,
                    weight ? "a sample needs an 'sf', and a 'ts' in microseconds"
                           : "a sample's 'weight' must be a whole number from 0 up",
                    "");
  }
  has_weights_ = has_weights_ || stated != nullptr;
  held_.add(sizeof(v8::Pacer::Tick));
  std::vector<v8::Pacer::Tick>& ticks = ticks_[threads_.of(sample).ids];
  ticks.push_back({time, ticks.size(), number_of(frame), line, 0, *weight});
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
  // The estimate covers one entry in `numbers_` and one in `nodes_`.
  held_.add(160 + frame_id.size());
  return numbers_.emplace(frame_id, std::ssize(numbers_)).first->second;
}

void SampleList::hand_over(Batch& out) {
  if (ticks_.empty()) return;
  if (!nodes_) output_.fail(ticks_.begin()->second.front().line, "the trace has samples, but no stackFrames");
  // A sample may lack a pid. If exactly one process has its tid, the sample belongs to that process.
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
    pacer.finish(has_weights_ ? end_of(ticks) : v8::no_number);
  }
}

}  // namespace stackpipe::chrome
