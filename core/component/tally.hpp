#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace stackpipe {

/// A kind of thing that is counted while reading. Its code is stored, and so must never change; its wording
/// may.
struct Counter {
  enum class Kind {
    left_out,
    warning,
    negative_values,
    perhaps_cut,  ///< The input may be cut off, so no gate judges it.
    cut,          ///< The input is cut off, which also fails --strict.
  };

  std::string_view code;
  Kind kind;
  /// A message is the count, the noun and the wording: 3 "sample"s "of the event {0}". {0} and {1} stand for
  /// the details. Without a noun, no count is shown.
  std::string_view noun;
  std::string_view wording;
};

/// A counter with details, each combination of which is counted separately. They must be safe to print.
struct Tally {
  const Counter* counter = nullptr;
  std::string detail{};
  std::string second_detail{};

  [[nodiscard]] Counter::Kind kind() const { return counter->kind; }
  [[nodiscard]] std::string noun() const;
  [[nodiscard]] std::string in_words(std::uint64_t count) const;

  friend bool operator==(const Tally&, const Tally&) = default;
  friend bool operator<(const Tally& a, const Tally& b);
};

/// Looks a code up at compile time, where an unknown one is an error.
consteval const Counter* find_counter(std::span<const Counter> counters, std::string_view code) {
  for (const Counter& counter : counters) {
    if (counter.code == code) return &counter;
  }
  throw std::logic_error("no counter has this code");
}

}  // namespace stackpipe
