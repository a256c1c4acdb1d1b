// A reader is picked only where its grammar accounts for most of the head. One line that fits proves nothing:
// source code and documentation quote profiles.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/component/reader.hpp"

namespace stackpipe {

/// How many lines or records are enough to judge a file by.
inline constexpr std::size_t evidence_lines = 2000;

/// Counts the lines or records that fit a grammar, and those that do not.
struct Evidence {
  std::size_t fitting = 0;
  std::size_t others = 0;

  void add(bool fits) { ++(fits ? fitting : others); }
  [[nodiscard]] bool is_enough() const { return fitting + others >= evidence_lines; }
  [[nodiscard]] Likeness likeness() const {
    if (fitting == 0) return Likeness::none;
    return fitting > others ? Likeness::certain : Likeness::ambiguous;
  }
};

/// Calls `fits` on the first lines in order, skipping empty ones. A comment counts only if it fits.
template <typename Fits>
Evidence weigh_lines(const Head& head, Fits fits) {
  Evidence evidence;
  for (std::size_t i = 0; i < head.lines().size() && !evidence.is_enough(); ++i) {
    const std::string_view line = head.lines()[i];
    if (line.empty()) continue;
    if (const bool is_fit = fits(line); is_fit || !is_blank_or_comment(line)) evidence.add(is_fit);
  }
  return evidence;
}

/// Rates a thread dump, which may be a small part of a log if the runtime's own banner announces it.
inline Likeness likeness_of_dump(const Head& head, const Evidence& evidence, bool has_banner) {
  const bool is_quoted = contains(head.text(), "```");
  return evidence.likeness() == Likeness::ambiguous && has_banner && !is_quoted ? Likeness::likely
                                                                                : evidence.likeness();
}

}  // namespace stackpipe
