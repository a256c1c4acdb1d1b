#pragma once

#include "core/component/reader.hpp"
#include "readers/shared/number_spellings.hpp"

namespace stackpipe::folded {

/// A comparison has two counts on each line. A name may end in a number too, as in `main;worker 2 30`.
enum class CountColumns { one, two, in_doubt };

/// Whether the text before a count reads as a title or a total, such as `Top stacks for March`.
bool reads_as_title(std::string_view text);

/// Rates how much the first lines of a file, without blank lines and comments, look like folded stacks. The
/// parser accepts any text, so this looks for features that only stacks have.
Likeness likeness_of(const std::vector<std::string_view>& records);

/// What the first lines of a folded file show.
struct Survey {
  bool has_counts = false;
  bool mostly_lacks_counts = false;
  bool is_padded = false;  ///< Counts are set off by several blanks, which are then no part of a name.
  CountColumns columns = CountColumns::one;
  DecimalMark decimal_mark = DecimalMark::point;
  bool counts_like_periods = false;
  bool looks_merged = false;
  bool is_sorted = false;  ///< Sorted with no repeated stack, as the folded writer leaves a file.

  std::string_view likely_title{};  ///< A line that passes for a stack of one frame with its count.
};

Survey survey(const Head& head);
Likeness sniff(const Head& head);

}  // namespace stackpipe::folded
