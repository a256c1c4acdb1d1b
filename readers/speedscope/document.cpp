#include "readers/speedscope/document.hpp"

#include "core/text/escape.hpp"
#include "readers/speedscope/open_frames.hpp"

namespace stackpipe::speedscope {
namespace {

constexpr Int128 no_number = -(Int128{1} << 126);

[[gnu::always_inline]] inline Int128 number_from(const JsonValue* value) {
  if (value == nullptr) return no_number;
  if (const std::int64_t whole = short_number(value->text); whole >= 0) return Int128{whole} * billion;
  const auto number = parse_any_decimal(value->text);
  return number ? number->billionths : no_number;
}

/// Returns -1 for a text that is no index.
std::int64_t index_from(std::string_view text) {
  if (const std::int64_t index = short_number(text); index >= 0 && index <= UINT32_MAX) return index;
  const auto index = parse_whole<std::uint32_t>(text);
  return index ? std::int64_t{*index} : -1;
}

[[gnu::always_inline]] inline Value amount_in(const JsonValue& object, std::string_view key) {
  return Value::from_billionths(std::max<Int128>(0, number_from(object.find(key))));
}

std::string text_in(const JsonValue& object, std::string_view key) {
  return restore_bytes(text_in(&object, key));
}

}  // namespace

void Document::read(ByteSource& input) {
  const auto on_member = [&](const std::string& key, JsonStream::Visit visit) {
    json_.on_value("profiles[]." + key, std::move(visit));
  };
  json_.on_value("shared.frames[]", [&](const JsonValue& frame) { take_frame(frame); });
  on_member("name", [&](const JsonValue& name) { profiles_.back().name = restore_bytes(name.text); });
  on_member("unit", [&](const JsonValue& unit) { profiles_.back().unit = unit.text; });
  on_member("type", [&](const JsonValue& type) { profiles_.back().type = type.text; });
  on_member("startValue", [&](const JsonValue& start) {
    profiles_.back().start = parse_decimal(start.text).value_or(Decimal{}).billionths;
  });
  on_member("endValue", [&](const JsonValue& end) { profiles_.back().end = number_from(&end); });
  on_member("stackpipe", [&](const JsonValue& extras) { take_extras(extras); });
  on_member("samples[]", [&](const JsonValue& stack) { take_stack(stack); });
  on_member("weights[]", [&](const JsonValue& weight) { queues_.put(queue(weights), number_from(&weight)); });
  on_member("events[]", [&](const JsonValue& event) { take_event(event); });
  json_.on_close("profiles[]", [&] {
    settle_type();
    profiles_.emplace_back();
    event_codec_ = {};
  });
  profiles_.emplace_back();
  json_.read(input, name_);
}

/// Goes by the list that a profile has, so that a missing or misspelled type loses nothing.
void Document::settle_type() {
  Profile& profile = profiles_.back();
  if (profile.has_events && profile.has_samples && profile.type != "evented" && profile.type != "sampled")
    throw RunError(printable(name_) + ": the profile " + in_quotes(profile.name) +
                   " has both samples and events, so its type must be sampled or evented");
  profile.is_evented =
      profile.has_events == profile.has_samples ? profile.type == "evented" : profile.has_events;
}

void Document::take_frame(const JsonValue& frame) {
  const std::string name = text_in(frame, "name");
  frames_.push_back(
      symbols_.intern(FrameText{.name = name.empty() ? "(anonymous)" : std::string_view(name),
                                .file = text_in(frame, "file"),
                                .line = parse_whole<std::uint32_t>(text_in(frame, "line")).value_or(0)}));
}

void Document::take_stack(const JsonValue& stack) {
  profiles_.back().has_samples = true;
  Stack taken{json_.line(), {}, stack.kind == JsonValue::Kind::array};
  for (const JsonValue& frame : stack) {
    const std::int64_t index = index_from(frame.text);
    taken.is_valid = taken.is_valid && index >= 0;
    if (taken.is_valid) taken.path = paths_.child(taken.path, id_at<FrameIndex>(index));
  }
  queues_.put(queue(stacks), taken);
}

[[gnu::flatten]] void Document::take_event(const JsonValue& event) {
  const std::string_view type = stackpipe::text_in(&event, "type");
  const std::int64_t frame = index_from(stackpipe::text_in(&event, "frame"));
  const Int128 at = number_from(event.find("at"));
  const bool is_valid = (type == "O" || type == "C") && frame >= 0 && at != no_number;
  profiles_.back().has_events = true;
  encoded_event_.clear();
  event_codec_.encode({is_valid ? at : 0, json_.line(), id_at<FrameIndex>(is_valid ? frame : 0),
                       is_valid ? type[0] : '\0', amount_in(event, "samples"), amount_in(event, "weight")},
                      encoded_event_);
  queues_.append(queue(events), encoded_event_.bytes());
}

void Document::take_extras(const JsonValue& extras) {
  Profile& profile = profiles_.back();
  profile.thread_name = text_in(extras, "thread");
  profile.pid = parse_whole<std::int64_t>(text_in(extras, "pid")).value_or(unknown_id);
  profile.tid = parse_whole<std::int64_t>(text_in(extras, "tid")).value_or(unknown_id);
  profile.last_samples = amount_in(extras, "samples");
  profile.last_weight = amount_in(extras, "weight");
}

std::int64_t Document::node_of(Path path) {
  while (nodes_.size() <= index_of(path)) {
    const auto next = id_at<Path>(nodes_.size());
    const std::int64_t frame = index_of(paths_.key(next));
    const std::int64_t caller = nodes_[index_of(paths_.parent(next))];
    nodes_.push_back(caller < 0 ? caller
                     : frame >= std::ssize(frames_)
                         ? ~frame
                         : index_of(tree_->child(id_at<NodeId>(caller), frames_[frame])));
  }
  return nodes_[index_of(path)];
}

/// Names the profile too, as most files are a single line.
void Document::skip(std::size_t profile, std::uint64_t line, const std::string& cause, Batch& out) const {
  const std::string& name = profiles_[profile].name;
  out.skip(line, name.empty() ? cause : cause + ", in the profile " + in_quotes(name), "");
}

void Document::replay(std::size_t profile, bool has_empty_stretches, Batch& out,
                      const std::function<void(const Stretch&, NodeId)>& visit) {
  const auto emit = [&](const Stretch& stretch) {
    const std::int64_t node = node_of(stretch.path);
    if (node >= 0) return visit(stretch, id_at<NodeId>(node));
    skip(profile, stretch.line, "a stack has frame " + std::to_string(~node) + ", which is not listed", out);
  };
  profiles_[profile].is_evented ? replay_events(profile, has_empty_stretches, out, emit)
                                : replay_samples(profile, out, emit);
}

void Document::replay_samples(std::size_t profile, Batch& out, const Emit& emit) const {
  SpillQueues::Cursor all_stacks(queues_, queues_a_profile * profile + stacks);
  SpillQueues::Cursor all_weights(queues_, queues_a_profile * profile + weights);
  Int128 at = profiles_[profile].start;
  Stack stack{};
  for (Int128 weight = 0;;) {
    const bool has_stack = all_stacks.get(stack);
    if (has_stack != all_weights.get(weight))
      throw RunError(printable(name_) + ": in the profile " + in_quotes(profiles_[profile].name) +
                     ", samples and weights differ in length");
    if (!has_stack) return;
    out.count_lines(1);
    if (!stack.is_valid || weight < 0 || weight > Value::largest().billionths()) {
      skip(profile, stack.line, "a sample needs a list of frames' indexes, and a weight from 0 up", out);
      continue;
    }
    emit({at, at + weight, stack.path, stack.line});
    at += weight;
  }
}

void Document::replay_events(std::size_t profile, bool has_empty_stretches, Batch& out, const Emit& emit) {
  SpillQueues::Cursor all_events(queues_, queues_a_profile * profile + events);
  EventCodec codec;
  OpenFrames frames(paths_);
  std::optional<Event> last;
  // The time and line of the last event. Before the first event, they are the profile's start and 0.
  Int128 now = profiles_[profile].start;
  std::uint64_t line = 0;
  const auto leave_unclosed = [&](const std::vector<Path>& unclosed, Path rest, Int128 at) {
    if (unclosed.empty()) return;
    Stretch stretch{at, at, rest, line};
    for (const Path path : unclosed) stretch.unclosed.push_back(paths_.depth(path));
    emit(stretch);
  };
  const auto end_instant = [&] {
    const auto found = frames.end_instant();
    for (const std::uint64_t stray : found.stray_lines)
      skip(profile, stray, "an event closes a frame that is not open", out);
    leave_unclosed(found.unclosed, found.rest, now);
  };
  for (Decoder in; !in.is_done() || !(in = Decoder(all_events.next_block())).is_done();) {
    const Event event = codec.decode(in);
    out.count_lines(1);
    if (event.type == '\0') {
      skip(profile, event.line, "an event needs a type of O or C, a frame and an at", out);
      continue;
    }
    if (last && event.at < last->at) {
      skip(profile, event.line, "an event goes back in time", out);
      continue;
    }
    const bool is_later = !last || event.at > last->at;
    if (is_later) end_instant();
    // Within one instant, a stack is emitted only at a close that is in order. Such a stack is a call of zero
    // length, or the gap between two calls.
    const bool is_in_order =
        has_empty_stretches && frames.waiting_closes() == 0 &&
        (event.type == 'C' ? frames.is_innermost(event.frame) : last && last->type == 'C');
    if (is_later || is_in_order || event.has_amounts())
      emit({last ? last->at : event.at, event.at, frames.path(), event.line, event.samples, event.weight});
    event.type == 'O' ? frames.open(event.frame) : frames.close(event.frame, event.line);
    depth_.check(frames.waiting_closes());
    last = event;
    now = event.at;
    line = event.line;
  }
  end_instant();
  const Profile& whole = profiles_[profile];
  emit({now, std::max(now, whole.end), frames.path(), line, whole.last_samples, whole.last_weight});
  std::vector<Path> unclosed;
  for (Path path = frames.path(); path != Path{}; path = paths_.parent(path)) unclosed.push_back(path);
  leave_unclosed(unclosed, Path{}, std::max(now, whole.end));
}

}  // namespace stackpipe::speedscope
