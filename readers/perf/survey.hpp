#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/component/reader.hpp"
#include "readers/perf/header.hpp"

namespace stackpipe::perf {

template <typename Items, typename Test>
bool holds_for_most(const Items& items, Test test) {
  return 2 * std::ranges::count_if(items, test) > std::ssize(items);
}

/// The first lines of a file, grouped by how the parser would classify them.
struct Findings {
  const Layout& layout;
  std::span<const Header> samples;
  std::span<const std::string_view> frame_lines;  ///< The lines of call chains.
  std::size_t other_lines;                        ///< This count includes the headers.
  std::size_t lines_before_frames;
  bool has_perf_comments;
};

/// Rates how much the lines look like `perf script` text. The parser allows any thread name and any selection
/// of fields, so it accepts much prose too. This requires the columns and spellings that perf prints.
Likeness likeness_of(const Findings& found);

/// What the first lines of `perf script` text show. Its views last as long as the lines.
struct Survey {
  Layout layout;
  std::vector<Header> samples;
  Likeness likeness = Likeness::none;
  std::size_t deepest_chain = 0;  ///< The number of lines in the longest call chain.
};

Survey survey(const Lines& lines, std::size_t most_lines = npos);

/// The median of the gaps between the samples of each thread, or 0 if there are none.
Time median_gap(const std::vector<Header>& samples);

/// The period that a `--header` gives for an event that stands for time, or 0.
Time declared_period(const Lines& lines, std::string_view event);

bool is_clock_event(std::string_view event);

}  // namespace stackpipe::perf
