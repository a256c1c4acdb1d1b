#pragma once

#include <string_view>
#include <vector>

#include "core/component/reader.hpp"
#include "readers/perf/header.hpp"

namespace stackpipe::perf {

/// What the first lines of `perf script` text show. Its views last as long as the lines.
struct Survey {
  Layout layout;
  std::vector<Header> samples;
  Likeness likeness = Likeness::none;
  std::size_t deepest_chain = 0;  ///< In lines.
};

/// Looks at no more than `most_lines`.
Survey survey(const Lines& lines, std::size_t most_lines = npos);

/// The median of the gaps between the samples of each thread, or 0 if there are none.
Time median_gap(const std::vector<Header>& samples);

/// The period that a `--header` gives for an event that stands for time, or 0.
Time declared_period(const Lines& lines, std::string_view event);

bool is_clock_event(std::string_view event);

}  // namespace stackpipe::perf
