#pragma once

#include <algorithm>
#include <deque>
#include <numeric>
#include <queue>
#include <span>
#include <vector>

#include "core/memory/large_vector.hpp"
#include "core/store/spool.hpp"

namespace stackpipe {

/// A merge sort by `Codec::sort_key` that holds `capacity` items in memory. Input that is nearly in order
/// makes one run, and needs no merging.
template <typename Codec>
class ExternalSort {
 public:
  using Item = typename Codec::Item;
  using Visit = std::function<void(const Item&)>;

  ExternalSort(const std::string& spool_folder, std::size_t capacity)
      : spool_(spool_folder), capacity_(capacity) {}

  void add(const Item& item) {
    held_.push_back(item);
    // The latest quarter stays, so that a straggler can still find its place.
    if (held_.size() >= capacity_) spill(held_.size() - capacity_ / 4);
  }

  /// Visits all items in order. This may be called again, but nothing may be added after it.
  void replay(const Visit& visit) {
    if (runs_.empty()) {
      for (const Item* item : held_in_order()) visit(*item);
      return;
    }
    spill(held_.size());
    LargeVector<Item>().swap(held_);
    while (runs_.size() > fan_in) {
      const std::uint64_t start = spool_.flush();
      merge_first(fan_in, [&](const Item& item) { spool_.append(item); });
      runs_.erase(runs_.begin(), runs_.begin() + fan_in);
      runs_.push_back({start, spool_.flush()});
    }
    merge_first(runs_.size(), visit);
  }

 private:
  friend class SortedStore;  // SortedStore saves the private state in checkpoints.
  using Cursor = typename Spool<Codec>::Cursor;
  static constexpr std::size_t fan_in = 64;

  static bool is_earlier(const Item& a, const Item& b) { return Codec::sort_key(a) < Codec::sort_key(b); }

  /// Pointers are much quicker to sort than the items.
  [[nodiscard]] LargeVector<const Item*> held_in_order() const {
    LargeVector<const Item*> order(held_.size());
    std::iota(order.begin(), order.end(), held_.data());
    const auto in_order = [](const Item* a, const Item* b) { return is_earlier(*a, *b); };
    if (!std::is_sorted(order.begin(), order.end(), in_order))
      std::stable_sort(order.begin(), order.end(), in_order);
    return order;
  }

  void spill(std::size_t count) {
    if (count == 0) return;
    const LargeVector<const Item*> order = held_in_order();
    if (runs_.empty() || Codec::sort_key(*order[0]) < last_spilled_) runs_.push_back({spool_.flush(), 0});
    for (const Item* item : std::span(order).first(count)) spool_.append(*item);
    runs_.back().end = spool_.flush();
    last_spilled_ = Codec::sort_key(*order[count - 1]);
    LargeVector<Item> rest;
    rest.reserve(order.size() - count);
    for (const Item* item : std::span(order).subspan(count)) rest.push_back(*item);
    held_.assign(rest.begin(), rest.end());
  }

  void merge_first(std::size_t count, const Visit& visit) {
    const auto is_later = [](const Cursor* a, const Cursor* b) { return is_earlier(b->item(), a->item()); };
    std::deque<Cursor> cursors;
    std::priority_queue<Cursor*, std::vector<Cursor*>, decltype(is_later)> waiting(is_later);
    for (std::size_t run = 0; run < count; ++run) {
      if (cursors.emplace_back(spool_, runs_[run]).advance()) waiting.push(&cursors.back());
    }
    while (!waiting.empty()) {
      Cursor* const earliest = waiting.top();
      waiting.pop();
      // A run mostly stays the earliest for many items, and those need no turn through the heap.
      bool has_more = true;
      do {
        visit(earliest->item());
        has_more = earliest->advance();
      } while (has_more && (waiting.empty() || is_earlier(earliest->item(), waiting.top()->item())));
      if (has_more) waiting.push(earliest);
    }
  }

  Spool<Codec> spool_;
  std::size_t capacity_;
  LargeVector<Item> held_;
  std::deque<Extent> runs_;
  decltype(Codec::sort_key(Item{})) last_spilled_;
};

}  // namespace stackpipe
