#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/memory/large_vector.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {

/// A text's 64-bit hash and its length, which stand in for it. Only a text that is new can be mistaken for
/// another; among a million of them, the chance that any is lies below one in 200 million.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint32_t high = 0;  ///< Odd, so that 0 marks a free slot.

  static Fingerprint of(std::string_view text) { return {hash_text(text), mark_of(text)}; }
  static Fingerprint of(std::string_view text, std::uint64_t seed) {
    return {XXH3_64bits_withSeed(text.data(), text.size(), seed), mark_of(text)};
  }

 private:
  static std::uint32_t mark_of(std::string_view text) {
    return static_cast<std::uint32_t>(text.size()) << 1 | 1U;
  }
};

/// Remembers what a text was found to mean, so that it is not parsed again. It holds no texts, and forgets
/// everything when it is full: JIT code never stops bringing new addresses.
template <typename Meaning>
class FingerprintCache {
 public:
  [[nodiscard]] const Meaning* find(Fingerprint key) const {
    for (std::size_t at = key.low & mask_;; at = (at + 1) & mask_) {
      const Slot& slot = slots_[at];
      if (slot.low == key.low && slot.high == key.high) return &slot.meaning;
      if (slot.high == 0) return nullptr;
    }
  }

  /// `key` must not be in the cache.
  void insert(Fingerprint key, Meaning meaning) {
    if (used_ * 8 >= slots_.size() * 5) make_room();
    place({key.low, key.high, meaning});
  }

  template <typename WorkOut>
  Meaning get(Fingerprint key, WorkOut work_out) {
    if (const Meaning* known = find(key)) return *known;
    const Meaning meaning = work_out();
    insert(key, meaning);
    return meaning;
  }

  [[gnu::always_inline]] void prefetch(Fingerprint key) const {
    __builtin_prefetch(&slots_[key.low & mask_]);
  }

 private:
  struct Slot {
    std::uint64_t low = 0;
    std::uint32_t high = 0;
    Meaning meaning{};
  };

  static constexpr std::size_t fewest_slots = 1 << 8;
  static constexpr std::size_t most_slots = 1 << 17;

  void place(const Slot& slot) {
    std::size_t at = slot.low & mask_;
    while (slots_[at].high != 0) at = (at + 1) & mask_;
    slots_[at] = slot;
    ++used_;
  }

  void make_room() {
    used_ = 0;
    if (slots_.size() == most_slots) {
      std::fill(slots_.begin(), slots_.end(), Slot{});
      return;
    }
    LargeVector<Slot> old(std::min(most_slots, slots_.size() * 8));
    old.swap(slots_);
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.high != 0) place(slot);
    }
  }

  LargeVector<Slot> slots_ = LargeVector<Slot>(fewest_slots);
  std::size_t mask_ = fewest_slots - 1;
  std::size_t used_ = 0;
};

}  // namespace stackpipe
