#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/model/ids.hpp"

namespace stackpipe {

/// Finds the id of an item that its owner keeps elsewhere. A slot has only the id and part of the hash, so a
/// table of a million names is a fraction of the size of a map that holds them again.
template <typename Id>
class IdIndex {
 public:
  /// Returns the id with this hash that `is_it` accepts. Otherwise `add` stores the item and returns its id.
  template <typename IsIt, typename Add>
  Id find_or_add(std::uint64_t full_hash, IsIt is_it, Add add) {
    if (4 * used_ >= 3 * slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(full_hash);
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    for (; slots_[at].is_used(); at = (at + 1) & mask) {
      if (slots_[at].hash == hash && is_it(slots_[at].id())) return slots_[at].id();
    }
    const Id id = add();
    slots_[at] = {hash, index_of(id) + 1};
    ++used_;
    return id;
  }

  /// GCC removes a call to a function that only prefetches, so each such function must be inlined.
  [[gnu::always_inline]] void prefetch(std::uint64_t full_hash) const {
    if (!slots_.empty())
      __builtin_prefetch(&slots_[static_cast<std::uint32_t>(full_hash) & (slots_.size() - 1)]);
  }

  template <typename IsIt>
  [[nodiscard]] std::optional<Id> find(std::uint64_t full_hash, IsIt is_it) const {
    const auto hash = static_cast<std::uint32_t>(full_hash);
    for (std::size_t at = hash; used_ > 0 && slots_[at &= slots_.size() - 1].is_used(); ++at) {
      if (slots_[at].hash == hash && is_it(slots_[at].id())) return slots_[at].id();
    }
    return std::nullopt;
  }

  /// Adds an id that is not there yet.
  void add(std::uint64_t full_hash, Id id) {
    find_or_add(
        full_hash, [](Id /*other*/) { return false; }, [id] { return id; });
  }

  [[nodiscard]] bool is_empty() const { return used_ == 0; }

  /// Removes all ids, but keeps the memory.
  void clear() {
    std::ranges::fill(slots_, Slot{});
    used_ = 0;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id_plus_1 = 0;

    [[nodiscard]] bool is_used() const { return id_plus_1 != 0; }
    [[nodiscard]] Id id() const { return id_at<Id>(id_plus_1 - 1); }
  };

  void grow() {
    LargeVector<Slot> old(slots_.empty() ? 16 : (slots_.size() < 1 << 16 ? 4 : 2) * slots_.size());
    old.swap(slots_);
    const std::size_t mask = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (!slot.is_used()) continue;
      std::size_t at = slot.hash & mask;
      while (slots_[at].is_used()) at = (at + 1) & mask;
      slots_[at] = slot;
    }
  }

  LargeVector<Slot> slots_;
  std::size_t used_ = 0;
};

}  // namespace stackpipe
