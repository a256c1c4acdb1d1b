#pragma once

#include <list>
#include <unordered_map>

#include "access.hpp"

namespace gpu_memory {

/// The open accesses of a trace with interleaved warps. Past its capacity, it closes the least recently used.
class Interleaving {
 public:
  explicit Interleaving(std::size_t capacity) : capacity_(capacity) {}

  /// Calls `emit(instruction, cost)` for any access that this touch closes.
  template <typename Emit>
  void add(std::uint32_t instruction, std::uint64_t warp, const Touch& touch, Emit emit) {
    const Key key{instruction, warp};
    const auto [place, is_new] = places_.try_emplace(key);
    if (is_new) place->second = make_room(key, emit);
    open_.splice(open_.end(), open_, place->second);
    Access& access = place->second->access;
    if (!access.has_room_for(touch.lane)) emit(instruction, access.close());
    access.add(touch);
    // A full access cannot grow, so it is the first to be evicted.
    if (access.is_full()) open_.splice(open_.begin(), open_, place->second);
  }

  template <typename Emit>
  void close_all(Emit emit) {
    for (Entry& entry : open_) emit(entry.key.first, entry.access.close());
    open_.clear();
    places_.clear();
  }

  /// The number of accesses that were evicted while they still had free lanes.
  [[nodiscard]] std::uint64_t closed_early() const { return closed_early_; }

 private:
  using Key = std::pair<std::uint32_t, std::uint64_t>;

  struct KeyHash {
    std::size_t operator()(const Key& key) const { return key.second * 0x9E3779B97F4A7C15 + key.first; }
  };

  struct Entry {
    Key key;
    Access access{};
  };

  template <typename Emit>
  std::list<Entry>::iterator make_room(const Key& key, Emit emit) {
    if (open_.size() < capacity_) return open_.insert(open_.end(), {key});
    Entry& stalest = open_.front();
    closed_early_ += stalest.access.is_full() ? 0 : 1;
    emit(stalest.key.first, stalest.access.close());
    places_.erase(stalest.key);
    stalest.key = key;
    return open_.begin();
  }

  std::size_t capacity_;
  std::list<Entry> open_;  ///< In the order of eviction.
  std::unordered_map<Key, std::list<Entry>::iterator, KeyHash> places_;
  std::uint64_t closed_early_ = 0;
};

}  // namespace gpu_memory
