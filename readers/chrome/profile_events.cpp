#include "readers/chrome/profile_events.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>

#include "core/text/numbers.hpp"
#include "readers/shared/counters.hpp"
#include "readers/v8/call_frame.hpp"

namespace stackpipe::chrome {
namespace {

/// One item of a chunk, as it is queued until the chunk is replayed.
struct ChunkEntry {
  enum class Kind { root, node, link, ticks, sample };

  Kind kind;
  FrameId frame;  ///< Set only for `Kind::node`.
  std::int64_t node;
  std::int64_t number;     ///< A link's parent, a sample's time delta, or the ticks of a line.
  std::uint32_t line = 0;  ///< A line of the source code.
};

}  // namespace

void ProfileEvents::take(const JsonValue& event, ProfilePart part, std::uint64_t line) {
  // This estimate allows for vectors that grow by doubling, and for each chunk's queue.
  held_.add(256);
  const Time written = v8::time_from(text_in(&event, "ts"));
  if (written == v8::no_number)
    output_.fail(line, "the 'ts' of a profile's event must be a number of microseconds");
  const JsonValue* const data = data_of(event);
  const JsonValue* const profile = member_of(data, "cpuProfile");
  const JsonValue* const timing = part == ProfilePart::whole ? profile : data;
  if (part == ProfilePart::chunk)
    return series_of(event).chunks.push_back(store_chunk(profile, timing, written, line));

  const JsonValue* const start = member_of(timing, "startTime");
  Recording recording{written, start != nullptr ? v8::time_from(start->text) : written,
                      threads_.of(event).ids};
  if (recording.start == v8::no_number) output_.fail(line, "'startTime' must be a number of microseconds");
  // A Profile's startTime is on V8's own clock, and its ts on that of the trace.
  if (part == ProfilePart::start) {
    recording.clock_shift = Int128{written} - recording.start;
    recording.start = written;
  }
  if (part == ProfilePart::whole) recording.chunks.push_back(store_chunk(profile, timing, written, line));
  (part == ProfilePart::whole ? recordings_ : series_of(event).recordings).push_back(std::move(recording));
}

ProfileEvents::Series& ProfileEvents::series_of(const JsonValue& event) {
  std::string_view id = text_in(&event, "id");
  if (id.empty()) id = text_in(event.find("id2"), "local");
  if (id.empty()) id = text_in(event.find("id2"), "global");
  held_.add(id.size());
  return series_[{threads_.id_in(event, "pid"), std::string(id)}];
}

ProfileEvents::Chunk ProfileEvents::store_chunk(const JsonValue* profile, const JsonValue* timing,
                                                Time written, std::uint64_t line) {
  Chunk chunk{written, v8::time_from(text_in(timing, "endTime")), line, chunk_count_++, 0};
  if (member_of(timing, "endTime") != nullptr && chunk.end == v8::no_number)
    output_.fail(line, "'endTime' must be a number of microseconds");
  const JsonValue& nodes = list_in(profile, "nodes");
  const JsonValue& samples = list_in(profile, "samples");
  const JsonValue& deltas = list_in(timing, "timeDeltas");
  for (const JsonValue* list : {&nodes, &samples, &deltas}) {
    if (list->kind != JsonValue::Kind::array)
      output_.fail(line, fmt::format("'{}' must be a list", list->key));
  }
  for (const JsonValue& node : nodes) store_node(node, chunk);
  auto sample = samples.begin();
  auto delta = deltas.begin();
  const JsonValue& lines = list_in(timing, "lines");
  auto source_line = lines.begin();
  for (; sample != samples.end() && delta != deltas.end(); ++sample, ++delta) {
    const Time time = v8::time_from((*delta).text);
    ++chunk.samples;
    if (time == v8::no_number)
      output_.fail(line, fmt::format("item {} of timeDeltas is no number of microseconds", chunk.samples));
    ChunkEntry entry{ChunkEntry::Kind::sample, {}, v8::id_from((*sample).text), time};
    if (source_line != lines.end()) {
      entry.line = parse_whole<std::uint32_t>((*source_line).text).value_or(0);
      ++source_line;
    }
    queues_.put(chunk.queue, entry);
  }
  if (sample != samples.end() || delta != deltas.end())
    output_.fail(line, "samples and timeDeltas differ in length");
  return chunk;
}

void ProfileEvents::store_node(const JsonValue& node, const Chunk& chunk) {
  const auto id_of = [&](std::string_view text) {
    const std::int64_t id = v8::id_from(text);
    if (id == v8::no_number)
      output_.fail(chunk.line, "the ids of a node, its parent and its children must be whole numbers");
    return id;
  };
  const std::int64_t id = id_of(text_in(&node, "id"));
  const JsonValue* const call = node.find("callFrame");
  if (call == nullptr) output_.fail(chunk.line, fmt::format("node {} has no callFrame", id));
  const std::optional<FrameId> frame = output_.frames().intern(*call);
  queues_.put(chunk.queue, ChunkEntry{frame ? ChunkEntry::Kind::node : ChunkEntry::Kind::root,
                                      frame.value_or(FrameId{}), id, 0});
  for (const v8::LineTicks& ticks : v8::line_ticks_of(node))
    queues_.put(chunk.queue, ChunkEntry{ChunkEntry::Kind::ticks, {}, id, ticks.ticks, ticks.line});
  if (const JsonValue* const parent = node.find("parent"))
    queues_.put(chunk.queue, ChunkEntry{ChunkEntry::Kind::link, {}, id, id_of(parent->text)});
  for (const JsonValue& child : list_in(&node, "children"))
    queues_.put(chunk.queue, ChunkEntry{ChunkEntry::Kind::link, {}, id_of(child.text), id});
}

void ProfileEvents::hand_over(Batch& out) {
  for (auto& [key, series] : series_) assign_chunks(series, out);
  std::ranges::stable_sort(recordings_, {}, &Recording::start);
  for (const Recording& recording : recordings_) replay(recording, out);
}

void ProfileEvents::assign_chunks(Series& series, Batch& out) {
  std::ranges::stable_sort(series.recordings, {}, &Recording::written);
  std::ranges::stable_sort(series.chunks, {}, &Chunk::written);
  std::size_t current = 0;
  for (const Chunk& chunk : series.chunks) {
    while (current + 1 < series.recordings.size() && series.recordings[current + 1].written <= chunk.written)
      ++current;
    if (current < series.recordings.size()) {
      series.recordings[current].chunks.push_back(chunk);
    } else if (chunk.samples > 0) {
      out.tally({counter("chrome.no_profile_event")}, chunk.samples);
    }
  }
  std::ranges::move(series.recordings, std::back_inserter(recordings_));
  series = {};
}

void ProfileEvents::list_nodes(const Chunk& chunk, v8::NodeTable& nodes) const {
  SpillQueues::Cursor entries(queues_, chunk.queue);
  // A chunk's samples are stored after its nodes.
  for (ChunkEntry entry{}; entries.get(entry) && entry.kind != ChunkEntry::Kind::sample;) {
    if (entry.kind == ChunkEntry::Kind::link) {
      nodes.set_parent(entry.node, entry.number);
    } else if (entry.kind == ChunkEntry::Kind::ticks) {
      nodes.add_ticks(entry.node, {entry.line, static_cast<std::uint32_t>(entry.number)});
    } else if (!nodes.list(entry.node, entry.kind == ChunkEntry::Kind::node ? std::optional(entry.frame)
                                                                            : std::nullopt)) {
      output_.fail(chunk.line, fmt::format("node {} is listed twice in one profile", entry.node));
    }
  }
}

void ProfileEvents::replay(const Recording& recording, Batch& out) {
  if (recording.chunks.empty()) return;
  v8::NodeTable nodes = output_.make_nodes(recording.chunks.front().line);
  for (const Chunk& chunk : recording.chunks) list_nodes(chunk, nodes);
  v8::Pacer pacer = output_.make_pacer(recording.thread, nodes, out);
  Time time = recording.start;
  Time end = v8::no_number;
  std::uint64_t index = 0;
  for (const Chunk& chunk : recording.chunks) {
    if (chunk.end != v8::no_number)
      end = static_cast<Time>(std::clamp<Int128>(chunk.end + recording.clock_shift, end, INT64_MAX));
    SpillQueues::Cursor entries(queues_, chunk.queue);
    for (ChunkEntry entry{}; entries.get(entry);) {
      if (entry.kind != ChunkEntry::Kind::sample) continue;
      if (__builtin_add_overflow(time, entry.number, &time))
        output_.fail(chunk.line, "timeDeltas add up to more than a time can be");
      pacer.add({time, index++, entry.node, chunk.line, entry.line});
    }
  }
  pacer.finish(end);
}

}  // namespace stackpipe::chrome
