#pragma once

#include <span>
#include <string_view>

#include "core/component/reader.hpp"
#include "readers/perf/header.hpp"

namespace stackpipe::perf {

/// The first lines of a file, sorted by what the parser would take them for.
struct Findings {
  const Layout& layout;
  std::span<const Header> samples;
  std::span<const std::string_view> frame_lines;  ///< Of call chains.
  std::size_t other_lines;                        ///< Headers among them.
  std::size_t lines_before_frames;
  bool has_perf_comments;
};

/// How much they look like `perf script` text. The parser allows for any thread name and any selection of
/// fields, and so takes much prose too; this asks for the columns and spellings that perf prints.
Likeness likeness_of(const Findings& found);

}  // namespace stackpipe::perf
