#include <algorithm>
#include <deque>
#include <queue>
#include <span>
#include <vector>

#include "core/store/sample_store.hpp"

namespace stackpipe {
namespace {

using SortKey = std::tuple<Time, std::uint64_t, Time>;

SortKey key_of(const Sample& sample) { return {sample.time, sample.ordinal, sample.period}; }

/// An external merge sort. Input that is nearly in order, as perf's is, makes one run and needs no merging.
class SortedStore final : public SampleStore {
 public:
  SortedStore(const std::string& spool_folder, std::size_t capacity)
      : spool_(spool_folder), capacity_(capacity) {}

  void add(const Sample& sample) override {
    held_.push_back(sample);
    // The latest quarter stays, so that a straggler can still find its place.
    if (held_.size() >= capacity_) spill(held_.size() - capacity_ / 4);
  }

  void replay(const Visit& visit) override {
    if (runs_.empty()) {
      sort_held();
      for (const Sample& sample : held_) visit(sample);
      return;
    }
    spill(held_.size());
    LargeVector<Sample>().swap(held_);
    while (runs_.size() > fan_in) {
      const std::uint64_t start = spool_.flush();
      merge_first(fan_in, [&](const Sample& sample) { spool_.append(sample); });
      runs_.push_back({start, spool_.flush()});
    }
    merge_first(runs_.size(), visit);
  }

  void save(Encoder& out, const std::string& spool_path) override {
    spool_.save(out, spool_path);
    out.put_number(runs_.size());
    for (const Extent& run : runs_) {
      out.put_number(run.start);
      out.put_number(run.end);
    }
    out.put_signed(std::get<0>(last_spilled_));
    out.put_number(std::get<1>(last_spilled_));
    out.put_signed(std::get<2>(last_spilled_));
    out.put_number(held_.size());
    SampleCodec codec;
    for (const Sample& sample : held_) codec.encode(sample, out);
  }

  void load(Decoder& in, const std::string& spool_path, const Visit& check) override {
    spool_.load(in, spool_path, check);
    for (std::size_t count = in.count(); count > 0; --count) {
      const std::uint64_t start = runs_.empty() ? 0 : runs_.back().end;
      runs_.push_back({in.number(), in.number()});
      Decoder::require(runs_.back().start == start && runs_.back().end > start);
    }
    Decoder::require((runs_.empty() ? 0 : runs_.back().end) == spool_.flush());
    last_spilled_ = {in.signed_number(), in.number(), in.signed_number()};
    add_saved(in, check);
  }

 private:
  static constexpr std::size_t fan_in = 64;

  void sort_held() {
    const auto is_earlier = [](const Sample& a, const Sample& b) { return key_of(a) < key_of(b); };
    if (!std::is_sorted(held_.begin(), held_.end(), is_earlier))
      std::stable_sort(held_.begin(), held_.end(), is_earlier);
  }

  void spill(std::size_t count) {
    if (count == 0) return;
    sort_held();
    if (runs_.empty() || key_of(held_.front()) < last_spilled_) runs_.push_back({spool_.flush(), 0});
    for (const Sample& sample : std::span(held_).first(count)) spool_.append(sample);
    runs_.back().end = spool_.flush();
    last_spilled_ = key_of(held_[count - 1]);
    held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  void merge_first(std::size_t count, const Visit& visit) {
    const auto is_later = [](const Spool::Cursor* a, const Spool::Cursor* b) {
      return key_of(a->sample()) > key_of(b->sample());
    };
    std::deque<Spool::Cursor> cursors;
    std::priority_queue<Spool::Cursor*, std::vector<Spool::Cursor*>, decltype(is_later)> waiting(is_later);
    for (; count > 0; --count, runs_.pop_front()) {
      if (cursors.emplace_back(spool_, runs_.front()).advance()) waiting.push(&cursors.back());
    }
    while (!waiting.empty()) {
      Spool::Cursor* const earliest = waiting.top();
      waiting.pop();
      visit(earliest->sample());
      if (earliest->advance()) waiting.push(earliest);
    }
  }

  Spool spool_;
  std::size_t capacity_;
  LargeVector<Sample> held_;
  std::deque<Extent> runs_;
  SortKey last_spilled_;
};

}  // namespace

std::unique_ptr<SampleStore> make_sorted_store(const std::string& spool_folder, std::size_t capacity) {
  return std::make_unique<SortedStore>(spool_folder, capacity);
}

}  // namespace stackpipe
