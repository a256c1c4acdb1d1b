#include "writers/viewer/sample_rows.hpp"

#include <cmath>
#include <utility>

#include "filters/shared/cutting.hpp"

namespace stackpipe::viewer {
namespace {

/// This many rows take about 2 MiB of the page.
constexpr std::size_t most_rows = 300'000;

/// Keeps time ranges useful even if the distinct stacks alone exceed `most_rows`.
constexpr Time fewest_slices = 100;

/// Clamps a time to 2^53 ns (104 days), up to which JavaScript's numbers are exact.
Time bounded(Int128 time) { return static_cast<Time>(std::clamp<Int128>(time, 0, Time{1} << 53)); }

/// Lengths grow as 1, 2, 10, 20 and so on, so that each slice is made of whole earlier slices.
Time next_slice_length(Time length) { return length * (std::to_string(length).front() == '1' ? 2 : 5); }

}  // namespace

bool has_real_time(const Source& source) {
  return source.timing == Timing::clock ||
         (source.timing == Timing::sequence && source.event.period_origin == PeriodOrigin::stated);
}

bool SampleRows::has_time(const Source& source) const {
  return axis_.is_kept && (axis_.metric || has_real_time(source));
}

void SampleRows::add(const Sample& sample, std::optional<TreeNode> node, LabelsId labels) {
  auto& entry = threads_.of(sample.thread);
  const Source& source = *entry.source;
  Track& track = entry.state;
  const bool is_timed = has_time(source);
  if (!is_timed && !track.stand_in) track.stand_in = stand_in_for(sample.thread, source);
  Row row;
  if (node) row = {contexts_.intern({track.stand_in.value_or(sample.thread), labels}), *node};
  if (!is_timed) return node ? keep(row, sample.values) : void();
  if (axis_.metric) return node ? add_along_metric(row, sample, track) : void();
  const Int128 length = length_of(sample, source);
  row.time = bounded(source.timing == Timing::clock
                         ? Int128{sample.time} - source.earliest
                         : std::exchange(track.sequence_time, track.sequence_time + length));
  const bool was_idle = track.idle.follows_gap(sample, source);
  if (track.last) {
    const Time until_next = std::max<Time>(0, row.time - track.last->time);
    track.last->reach = was_idle ? std::min(track.last->reach, until_next) : until_next;
    keep(*track.last, track.last_values);
    track.last.reset();
  }
  if (!node) return;
  row.kind = sample.is_call_log || sample.is_wait ? Row::Kind::stretch : Row::Kind::samples;
  row.reach = bounded(length);
  if (row.kind == Row::Kind::stretch || sample.count() > Value::whole(1)) row.length = row.reach;
  latest_ = std::max(latest_, row.time);
  track.last = row;
  track.last_values.resize(sample.values.size());
  std::ranges::copy(sample.values, track.last_values.begin());
}

/// Without times nothing tells one input's thread from the same in another, so one stands for all and their
/// rows merge.
ThreadId SampleRows::stand_in_for(ThreadId id, const Source& source) {
  const ThreadText thread = profile_.symbols.thread(id);
  return untimed_threads_
      .try_emplace({source.is_baseline, source.event.metrics, thread.pid, thread.tid, thread.name}, id)
      .first->second;
}

void SampleRows::add_along_metric(Row row, const Sample& sample, Track& track) {
  const std::size_t metric = axis_.metric.value_or(0);
  if (metric >= sample.values.size()) return;
  const auto position = [&] {
    return bounded(std::llround(track.sequence_value.to_double() * axis_.length_of_one));
  };
  row.kind = Row::Kind::stretch;
  row.time = position();
  track.sequence_value += sample.values[metric];
  row.length = row.reach = position() - row.time;
  latest_ = std::max(latest_, row.time);
  keep(row, sample.values);
}

void SampleRows::keep(const Row& row, const Values& values) {
  put_in_slices(row, {values.data(), values.size()});
  for (std::size_t before = 0;
       rows_.rows.size() > most_rows && next_slice_length_ <= latest_ / fewest_slices;) {
    // If the last length merged next to nothing, twice that will not do either.
    const bool is_far_off = before > 0 && rows_.rows.size() > before / 10 * 9;
    if (is_far_off && next_slice_length(next_slice_length_) <= latest_ / fewest_slices)
      next_slice_length_ = next_slice_length(next_slice_length_);
    before = rows_.rows.size();
    lengthen_slices();
  }
}

void SampleRows::lengthen_slices() {
  // Skip the lengths at which a slice holds less than one sample, as they would merge nothing.
  do {
    slice_length_ = std::exchange(next_slice_length_, next_slice_length(next_slice_length_));
  } while (slice_length_ < latest_ / static_cast<Time>(most_rows));
  slices_.clear();
  first_indexed_ = 0;
  const Rows old = std::exchange(rows_, {rows_.metrics});
  rows_.rows.reserve(old.rows.capacity());
  rows_.values.reserve(old.values.capacity());
  for (const Row& row : old.rows) put_in_slices(row, old.values_of(row));
}

/// A row that reaches into the next slice is cut at the edge, as `time_range` would cut it.
void SampleRows::put_in_slices(const Row& row, std::span<const Value> values) {
  if (slice_length_ == 0 || row.length > slice_length_) return put(row, values);
  Row sliced{.context = row.context, .node = row.node, .time = row.time / slice_length_ * slice_length_};
  const Time room = sliced.time + slice_length_ - row.time;
  const Int128 first_part = room >= row.length
                                ? row.length
                                : cut_position(room, row.length, row.kind == Row::Kind::stretch, values[0]);
  if (first_part == row.length) return put(sliced, values);
  std::vector<Value> part(values.size());
  for (std::size_t i = 0; i < part.size(); ++i) part[i] = portion(values[i], first_part, row.length);
  put(sliced, part);
  for (std::size_t i = 0; i < part.size(); ++i) part[i] = values[i] - part[i];
  sliced.time += slice_length_;
  put(sliced, part);
}

void SampleRows::put(Row row, std::span<const Value> values) {
  const auto append = [&] {
    row.values = static_cast<std::uint32_t>(rows_.rows.size());
    rows_.rows.push_back(row);
    for (std::size_t i = 0; i < rows_.metrics; ++i) rows_.values.emplace_back();
    return row.values;
  };
  const auto is_same_slice = [&](std::uint32_t index) {
    const Row& other = rows_.rows[index];
    return other.time == row.time && other.node == row.node && other.context == row.context;
  };
  // Time moves on, so old slices are seldom needed again, and a small index stays in the cache. The few
  // slices that are started twice are merged at the end.
  if (const std::size_t size = rows_.rows.size();
      slice_length_ > 0 && size - first_indexed_ > std::max(most_rows, size) / 8) {
    slices_.clear();
    first_indexed_ = size;
  }
  const std::uint64_t hash = mix_ids(row.time, std::uint64_t{row.context} << 24 ^ index_of(row.node));
  row.values = row.kind == Row::Kind::slice ? slices_.find_or_add(hash, is_same_slice, append) : append();
  rows_.add_to(row, values);
}

Rows SampleRows::finish() {
  for (auto& entry : threads_.all()) {
    if (entry.state.last) keep(*entry.state.last, entry.state.last_values);
  }
  slices_ = {};
  return std::move(rows_);
}

}  // namespace stackpipe::viewer
