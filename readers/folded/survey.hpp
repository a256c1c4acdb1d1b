#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::folded {

/// What the first lines of a folded file show.
struct Survey {
  bool has_counts = false;
  bool mostly_lacks_counts = false;
  bool is_padded = false;       ///< Counts are set off by several blanks, which are then no part of a name.
  bool has_two_counts = false;  ///< As a differential file has.
  bool nearly_has_two_counts = false;
  bool has_one_line = false;
  bool counts_like_periods = false;
  bool looks_merged = false;
  Likeness likeness = Likeness::none;
  std::string_view likely_title{};  ///< A first line that passes for a stack of one frame with its count.
};

/// Looks at no more than `most_records`.
Survey survey(const Head& head, std::size_t most_records = npos);

}  // namespace stackpipe::folded
