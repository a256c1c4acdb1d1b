#include "writers/shared/timeline.hpp"

#include <fmt/core.h>

#include <limits>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

constexpr Time microsecond = 1'000;
constexpr Time millisecond = 1'000'000;

struct TrackSink {
  SpanSink& sink;
  std::size_t track;

  void begin(FrameId frame, std::size_t depth, Time time) { sink.begin(track, frame, depth, time); }
  void end(FrameId frame, std::size_t depth, Time start, Time time) {
    sink.end(track, frame, depth, start, time);
  }
};

/// Whether the names along `a` sort before those along `b`.
bool sorts_before(const ProfileTables& profile, StackId a, StackId b) {
  const std::uint32_t shared = profile.shared_depth(a, b);
  if (profile.stacks.depth(b) == shared) return false;
  if (profile.stacks.depth(a) == shared) return true;
  const auto parting_name = [&](StackId stack) {
    return profile.symbols.frame(profile.stacks.key(profile.stacks.ancestor(stack, shared + 1))).name;
  };
  return parting_name(a) < parting_name(b);
}

}  // namespace

Timeline::Timeline(const ProfileTables& profile, std::size_t metric, SpanSink& sink, Notes& notes)
    : profile_(profile), metric_(metric), sink_(sink), notes_(notes), tracks_(profile) {}

void Timeline::add(const Sample& sample) {
  Entry& entry = tracks_.of(sample.thread);
  Track& track = entry.state;
  const auto stack = sample.is_gap ? std::nullopt : std::optional(sample.stack);
  if (entry.index == tracks_opened_) sink_.open_track(tracks_opened_++, sample.thread);
  switch (entry.source->timing) {
    case Timing::clock:
      if (track.idle.follows_gap(sample, *entry.source)) {
        move(entry, std::nullopt, std::min<Int128>(track.next_time, sample.time));
      }
      move(entry, stack, sample.time);
      track.next_time = track.idle.end();
      break;
    case Timing::sequence:
      has_assumed_period_ = has_assumed_period_ || entry.source->event.period_origin == PeriodOrigin::unknown;
      move(entry, stack, track.next_time);
      track.next_time += length_of(sample, *entry.source);
      break;
    case Timing::none:
      if (!sample.value(metric_).is_zero()) track.merged[sample.stack] += sample.value(metric_);
      break;
  }
}

void Timeline::finish() {
  for (Entry& entry : tracks_.all()) {
    if (entry.source->timing == Timing::none) lay_out_merged(entry);
    sink_.close_track(entry.index, entry.thread);
    move(entry, std::nullopt, entry.state.next_time);
  }
  if (has_assumed_period_) {
    notes_.remark(
        "the input has no times, so the timeline shows 1 ms a sample; the reader's frequency sets the scale");
  }
}

void Timeline::move(Entry& track, std::optional<StackId> stack, Int128 time) {
  if (time > std::numeric_limits<Time>::max()) {
    throw RunError(
        fmt::format("{}: the counts are too large for a timeline, which ends after 292 years; if they are "
                    "not samples, set the reader's unit",
                    printable(track.source->name)));
  }
  TrackSink sink{sink_, track.index};
  const bool is_empty = stack == StackId::empty;
  const bool was_empty = std::exchange(track.state.is_in_empty_stack, is_empty);
  if (was_empty && !is_empty) sink_.end_empty(track.index, static_cast<Time>(time));
  track.state.spans.move_to(profile_, stack.value_or(StackId::empty), static_cast<Time>(time), sink);
  if (is_empty && !was_empty) sink_.begin_empty(track.index, static_cast<Time>(time));
}

void Timeline::lay_out_merged(Entry& track) {
  const std::string unit = profile_.unit_of(metric_);
  const auto time_unit = nanoseconds_in(unit);
  const Time scale = time_unit.value_or(metric_ == 0 ? millisecond : microsecond);
  notes_.remark(
      fmt::format("the input has no time order, so the timeline shows merged stacks, by name{}",
                  time_unit ? ""
                            : fmt::format("; {} stands for {}", format_duration(static_cast<double>(scale)),
                                          format_amount(Value::whole(1), unit))));
  std::vector<std::pair<StackId, Value>> stacks(track.state.merged.begin(), track.state.merged.end());
  std::ranges::stable_sort(
      stacks, [&](const auto& a, const auto& b) { return sorts_before(profile_, a.first, b.first); });
  Value before;
  for (const auto& [stack, value] : stacks) {
    move(track, stack, duration_of(before, scale));
    before += value;
  }
  track.state.next_time = duration_of(before, scale);
}

}  // namespace stackpipe
