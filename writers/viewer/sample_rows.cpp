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
Time next_slice_length(Time length) {
  if (length == 0) return 1000;
  return length * (std::to_string(length).front() == '1' ? 2 : 5);
}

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
  Row row{.thread = sample.thread,
          .labels = labels,
          .node = node.value_or(TreeNode::root),
          .values = sample.values};
  Track& track = entry.state;
  if (!has_time(source)) {
    if (!track.stand_in) track.stand_in = stand_in_for(sample.thread, source);
    row.thread = *track.stand_in;
    return node ? keep(std::move(row)) : void();
  }
  if (axis_.metric) return add_along_metric(std::move(row), node.has_value(), track);
  const Int128 length = length_of(sample, source);
  row.time = bounded(source.timing == Timing::clock
                         ? Int128{sample.time} - source.earliest
                         : std::exchange(track.sequence_time, track.sequence_time + length));
  const bool was_idle = track.idle.follows_gap(sample, source);
  if (track.last) {
    const Time until_next = std::max<Time>(0, row.time - track.last->time);
    track.last->reach = was_idle ? std::min(track.last->reach, until_next) : until_next;
    keep(*std::exchange(track.last, std::nullopt));
  }
  if (!node) return;
  row.kind = sample.is_call_log || sample.is_wait ? Row::Kind::stretch : Row::Kind::samples;
  row.reach = bounded(length);
  if (row.kind == Row::Kind::stretch || sample.count() > Value::whole(1)) row.length = row.reach;
  latest_ = std::max(latest_, row.time);
  track.last = std::move(row);
}

/// Without times nothing tells one input's thread from the same in another, so one stands for all and their
/// rows merge.
ThreadId SampleRows::stand_in_for(ThreadId id, const Source& source) {
  const ThreadText thread = profile_.symbols.thread(id);
  return untimed_threads_
      .try_emplace({source.is_baseline, source.event.metrics, thread.pid, thread.tid, thread.name}, id)
      .first->second;
}

void SampleRows::add_along_metric(Row row, bool is_kept, Track& track) {
  const std::size_t metric = axis_.metric.value_or(0);
  if (!is_kept || metric >= row.values.size()) return;
  const auto position = [&] {
    return bounded(std::llround(track.sequence_value.to_double() * axis_.length_of_one));
  };
  row.kind = Row::Kind::stretch;
  row.time = position();
  track.sequence_value += row.values[metric];
  row.length = row.reach = position() - row.time;
  latest_ = std::max(latest_, row.time);
  keep(std::move(row));
}

void SampleRows::keep(Row row) {
  rows_.push_back(std::move(row));
  if (rows_.size() > std::max(most_rows, size_to_shrink_at_)) shrink();
}

void SampleRows::shrink() {
  merge_slices();
  while (rows_.size() > most_rows * 2 / 3 && next_slice_length(slice_length_) <= latest_ / fewest_slices) {
    // Skip the lengths at which a slice holds less than one sample, as they would merge nothing.
    do {
      slice_length_ = next_slice_length(slice_length_);
    } while (slice_length_ < latest_ / static_cast<Time>(most_rows));
    merge_slices();
  }
  size_to_shrink_at_ = rows_.size() * 3 / 2;
}

void SampleRows::merge_slices() {
  std::vector<Row> rows;
  rows.reserve(rows_.size());
  for (Row& row : std::exchange(rows_, {})) put_in_slices(std::move(row), rows);
  const auto key = [](const Row& row) {
    return std::tie(row.kind, row.time, row.node, row.thread, row.labels);
  };
  const auto slices =
      std::partition(rows.begin(), rows.end(), [](const Row& row) { return row.kind != Row::Kind::slice; });
  std::sort(slices, rows.end(), [&](const Row& a, const Row& b) { return key(a) < key(b); });
  for (Row& row : rows) {
    if (row.kind != Row::Kind::slice || rows_.empty() || key(rows_.back()) != key(row)) {
      rows_.push_back(std::move(row));
      continue;
    }
    Row& sum = rows_.back();

    sum.values.resize(std::max(sum.values.size(), row.values.size()));
    for (std::size_t i = 0; i < row.values.size(); ++i) sum.values[i] += row.values[i];
  }
}

/// A row that reaches into the next slice is cut at the edge, as `time_range` would cut it.
void SampleRows::put_in_slices(Row row, std::vector<Row>& rows) const {
  if (slice_length_ == 0 || row.length > slice_length_) return rows.push_back(std::move(row));
  const Time start = row.time / slice_length_ * slice_length_;
  const Int128 first_part = cut_position(start + slice_length_ - row.time, row.length,
                                         row.kind == Row::Kind::stretch, row.values[0]);
  Row sliced{row.thread, row.labels, row.node, Row::Kind::slice, start, 0, 0, row.values};
  if (first_part < row.length) {
    Row rest = sliced;
    for (std::size_t i = 0; i < row.values.size(); ++i) {
      sliced.values[i] = portion(row.values[i], first_part, row.length);
      rest.values[i] -= sliced.values[i];
    }
    rest.time += slice_length_;
    rows.push_back(std::move(rest));
  }
  rows.push_back(std::move(sliced));
}

std::vector<Row> SampleRows::finish() {
  for (auto& entry : threads_.all()) {
    if (entry.state.last) keep(*std::exchange(entry.state.last, std::nullopt));
  }
  merge_slices();
  return std::move(rows_);
}

}  // namespace stackpipe::viewer
