// Classifies an access: the memory that the lanes of one warp touch with one instruction.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace gpu_memory {

inline constexpr std::size_t most_lanes = 32;
inline constexpr std::uint64_t sector_size = 32;

/// The bytes that one lane touches. `address + width` must not pass 2^64, and the width must not be 0.
struct Touch {
  std::uint64_t address;
  std::uint32_t lane;
  std::uint32_t width;

  [[nodiscard]] std::uint64_t last_byte() const { return address + (width - 1); }
};

enum class Pattern { coalesced, strided, irregular };

inline constexpr std::array<const char*, 3> pattern_names{"coalesced", "strided", "irregular"};

struct Cost {
  Pattern pattern;
  std::uint64_t sectors;
  std::uint64_t useful_bytes;

  [[nodiscard]] std::uint64_t wasted_bytes() const { return sectors * sector_size - useful_bytes; }
};

/// `touches` must be sorted by lane. An inactive lane still counts as one stride.
inline Pattern pattern_of(std::span<const Touch> touches) {
  if (touches.size() == 1) return Pattern::coalesced;
  __extension__ using Wide = __int128;
  const Wide first_advance = Wide{touches[1].address} - touches[0].address;
  const Wide first_lanes = touches[1].lane - touches[0].lane;
  bool is_by_width = true;
  for (std::size_t i = 1; i < touches.size(); ++i) {
    const Wide advance = Wide{touches[i].address} - touches[i - 1].address;
    const std::uint64_t lanes = touches[i].lane - touches[i - 1].lane;
    if (advance * first_lanes != first_advance * lanes) return Pattern::irregular;
    is_by_width = is_by_width && advance == lanes * touches[i - 1].width;
  }
  return is_by_width || first_advance == 0 ? Pattern::coalesced : Pattern::strided;
}

/// The fast path, without sorting, for consecutive lanes with one width and a constant stride.
inline std::optional<Cost> cost_if_even(std::span<const Touch> touches) {
  const Touch& first = touches.front();
  const std::uint64_t step = touches.size() > 1 ? touches[1].address - first.address : 0;
  if (step >> 32 != 0 || touches.back().address < first.address || touches.back().lane < first.lane)
    return std::nullopt;
  std::uint64_t unevenness = 0;
  std::uint64_t shared_sectors = 0;
  std::uint64_t sectors = 0;
  for (std::uint32_t i = 0; i < touches.size(); ++i) {
    const Touch& touch = touches[i];
    unevenness |= (touch.address ^ (first.address + i * step)) | (touch.lane ^ (first.lane + i)) |
                  (touch.width ^ first.width);
  }
  if (unevenness != 0) return std::nullopt;
  const Pattern pattern = step == 0 || step == first.width ? Pattern::coalesced : Pattern::strided;
  if (step <= first.width) {
    const std::uint64_t last = touches.back().last_byte();
    return Cost{pattern, last / sector_size - first.address / sector_size + 1, last - first.address + 1};
  }
  for (std::uint64_t last_sector = UINT64_MAX; const Touch& touch : touches) {
    shared_sectors += touch.address / sector_size == last_sector ? 1 : 0;
    last_sector = touch.last_byte() / sector_size;
    sectors += last_sector - touch.address / sector_size + 1;
  }
  return Cost{pattern, sectors - shared_sectors, touches.size() * first.width};
}

/// `touches` must be one or more touches of different lanes. They may be reordered.
inline Cost classify(std::span<Touch> touches) {
  if (const auto cost = cost_if_even(touches)) return *cost;
  const auto sort_by = [&](auto key) {
    if (!std::ranges::is_sorted(touches, {}, key)) std::ranges::sort(touches, {}, key);
  };
  sort_by([](const Touch& touch) { return touch.lane; });
  Cost cost{pattern_of(touches), 1, 1};
  sort_by([](const Touch& touch) { return touch.address; });
  std::uint64_t reach = touches[0].address;
  for (const Touch& touch : touches) {
    const std::uint64_t last = touch.last_byte();
    if (last <= reach) continue;
    const std::uint64_t first = std::max(touch.address, reach + 1);
    cost.useful_bytes += last - first + 1;
    cost.sectors +=
        last / sector_size - first / sector_size + (first / sector_size > reach / sector_size ? 1 : 0);
    reach = last;
  }
  return cost;
}

/// Collects the touches of one access.
class Access {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_full() const { return size_ == most_lanes; }

  /// False if the lane starts the next access.
  [[nodiscard]] bool has_room_for(std::uint32_t lane) const {
    if (is_full()) return false;
    // The bit mask is exact for lanes below 64, which is the usual case.
    if ((lane_bits_ >> lane % 64 & 1) == 0) return true;
    return std::ranges::none_of(std::span(touches_).first(size_),
                                [&](const Touch& touch) { return touch.lane == lane; });
  }

  void add(const Touch& touch) {
    touches_[size_++] = touch;
    lane_bits_ |= std::uint64_t{1} << touch.lane % 64;
  }

  void clear() { size_ = lane_bits_ = 0; }

  /// Returns the cost of the access, and clears it.
  Cost close() {
    const Cost cost = classify(std::span(touches_).first(size_));
    clear();
    return cost;
  }

 private:
  std::array<Touch, most_lanes> touches_{};
  std::uint64_t size_ = 0;
  std::uint64_t lane_bits_ = 0;
};

}  // namespace gpu_memory
