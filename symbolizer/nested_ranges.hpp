#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

namespace stackpipe {

/// Address ranges that may lie within each other, each with a number.
class NestedRanges {
 public:
  /// Of two ranges that start together, the inner one must have the higher number.
  void add(std::uint64_t start, std::uint64_t end, std::size_t number) {
    ranges_.push_back({start, end, number});
  }

  /// Must be called between the last `add` and the first search.
  void finish() {
    std::ranges::sort(ranges_, {}, [](const Range& range) { return std::tuple(range.start, range.number); });
    std::uint64_t reach = 0;
    for (Range& range : ranges_) range.reach = reach = std::max(reach, range.end);
  }

  /// The numbers of the ranges that hold an address, innermost first, up to `most` of them.
  [[nodiscard]] std::vector<std::size_t> at(std::uint64_t address, std::size_t most = SIZE_MAX) const {
    std::vector<std::size_t> numbers;
    auto range = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
    while (numbers.size() < most && range != ranges_.begin() && address < (--range)->reach) {
      if (address < range->end) numbers.push_back(range->number);
    }
    return numbers;
  }

  [[nodiscard]] std::optional<std::size_t> innermost_at(std::uint64_t address) const {
    const std::vector<std::size_t> numbers = at(address, 1);
    return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
  }

 private:
  struct Range {
    std::uint64_t start;
    std::uint64_t end;
    std::size_t number;
    std::uint64_t reach = 0;  ///< The highest end of this range and all before it.
  };

  std::vector<Range> ranges_;
};

}  // namespace stackpipe
