#pragma once

#include <cstdint>

#include "core/memory/large_vector.hpp"

namespace stackpipe {

// Ids are dense, from 0. Workers race to intern, so no result may depend on the order of ids.
enum class TextId : std::uint32_t { empty = 0 };
enum class FrameId : std::uint32_t {};
enum class StackId : std::uint32_t { empty = 0 };
enum class LocationId : std::uint32_t { none = 0 };
enum class SourceId : std::uint32_t {};
enum class TrackId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};
enum class LabelsId : std::uint32_t { none = 0 };

template <typename Id>
constexpr std::uint32_t index_of(Id id) {
  return static_cast<std::uint32_t>(id);
}

template <typename Id>
constexpr Id id_at(std::size_t index) {
  return static_cast<Id>(index);
}

/// A quick hash of two ids, good in its low bits.
constexpr std::size_t mix_ids(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t mixed = first * 0x9E3779B97F4A7C15 + second * 0xC2B2AE3D27D4EB4F;
  return mixed >> 32;
}

/// A map from dense ids. An entry has its default value until it is set. A lookup may move the entries.
template <typename Id, typename Entry>
class IdMap {
 public:
  Entry& operator[](Id id) {
    if (index_of(id) >= entries_.size()) [[unlikely]]
      grow_to(id);
    return entries_[index_of(id)];
  }

  [[gnu::always_inline]] void prefetch(Id id) const {
    if (index_of(id) < entries_.size()) __builtin_prefetch(&entries_[index_of(id)]);
  }

  void make_room(std::size_t ids) {
    if (ids > entries_.size()) entries_.resize(ids);
  }

 private:
  [[gnu::noinline]] void grow_to(Id id) { entries_.resize(index_of(id) + std::size_t{1} + index_of(id) / 8); }

  LargeVector<Entry> entries_;
};

}  // namespace stackpipe
