#include "readers/perf/data/file/ordered_records.hpp"

#include <algorithm>
#include <utility>

#include "readers/perf/data/file/sample_fields.hpp"

namespace stackpipe::perf_data {
namespace {

/// Bounds the sort buffer. Old files and folders mark no rounds, and a large machine's rounds are long.
constexpr std::size_t most_held_bytes = 48 << 20;

std::size_t held_size(const OrderedRecords::Timed& timed) {
  return 2 * sizeof timed + timed.record.body.size();
}

}  // namespace

OrderedRecords::OrderedRecords(const Recording& recording) : header_(recording.header) {
  parts_.push_back({RecordStream(recording.file, header_.data_start, header_.data_end)});
  for (const File& file : recording.parts) parts_.push_back({RecordStream(file, 0, file.size().value_or(0))});
}

const OrderedRecords::Timed* OrderedRecords::next() {
  if (next_ == released_) fill();
  return next_ < released_ ? &queue_[next_++] : nullptr;
}

void OrderedRecords::fill() {
  for (const Timed& timed : std::span(queue_).first(released_)) held_bytes_ -= held_size(timed);
  queue_.erase(queue_.begin(), queue_.begin() + static_cast<std::ptrdiff_t>(released_));
  next_ = released_ = 0;
  while (released_ == 0) {
    Part& part = *std::ranges::min_element(
        parts_, {}, [](const Part& each) { return std::pair(each.has_ended, each.latest); });
    if (part.has_ended) return release_until(UINT64_MAX);
    // When perf has emptied all buffers, nothing older than the end of the round before can follow.
    if (read_some(part) && parts_.size() == 1) {
      release_until(std::exchange(last_round_end_, part.latest));
    } else if (held_bytes_ > most_held_bytes) {
      release_older_half();
    }
  }
}

/// Returns true if reading stopped at the end of a round.
bool OrderedRecords::read_some(Part& part) {
  RawRecord record;
  for (const std::size_t enough = held_bytes_ + (1 << 16); held_bytes_ < enough;) {
    part.has_ended = !part.stream.next(record);
    if (part.has_ended) return false;
    if (record.type == RecordType::finished_round) return true;
    if (!record.is_from_kernel()) continue;
    std::uint64_t time = origin_of(record, header_).time;
    if (time != 0 && time < forced_until_) ++late_records_;
    // Without times on all records, only the order of the file ties samples to the others.
    if (!header_.events[0].attributes.has(has_sample_id_all) || time == UINT64_MAX) time = 0;
    part.latest = std::max(part.latest, time);
    held_bytes_ += held_size(queue_.emplace_back(Timed{time, record}));
  }
  return false;
}

void OrderedRecords::release_until(std::uint64_t time) {
  // A run of empty rounds must not cost a sort each.
  if (std::ranges::none_of(queue_, [&](const Timed& timed) { return timed.time <= time; })) return;
  std::ranges::stable_sort(queue_, {}, &Timed::time);
  released_ =
      static_cast<std::size_t>(std::ranges::upper_bound(queue_, time, {}, &Timed::time) - queue_.begin());
}

void OrderedRecords::release_older_half() {
  std::ranges::stable_sort(queue_, {}, &Timed::time);
  released_ = (queue_.size() + 1) / 2;
  forced_until_ = queue_[released_ - 1].time;
}

std::optional<std::uint64_t> OrderedRecords::cut_at() const {
  for (const Part& part : parts_) {
    if (part.stream.cut_at()) return part.stream.cut_at();
  }
  return std::nullopt;
}

}  // namespace stackpipe::perf_data
