#pragma once

#include <string>

#include "core/io/output.hpp"
#include "writers/flamegraph/layout.hpp"
#include "writers/flamegraph/palette.hpp"

namespace stackpipe::flamegraph {

/// The blank strip on either side of the boxes, in pixels.
inline constexpr int margin = 10;

struct Picture {
  std::string title;
  std::string subtitle;
  std::string_view pipeline_hash;
  std::string caption;  ///< What the widths mean.
  std::string unit;
  int width;
  bool fits_window;  ///< The script may stretch the picture to the window.
  bool root_on_top;
  const Palette& palette;
};

void write_svg(const Picture& picture, const Boxes& boxes, const Symbols& symbols, const StackNames& names,
               unsigned jobs, Output& out);

/// Returns what the SVG's search needs besides the boxes: each name's exact share, and the names that the
/// grey boxes stand for. The text has a line for each name, an empty line, and a line for each grey box.
///
/// A name's line has its share, in a comparison also its share of the baseline, and the name, separated by
/// tabs. A box's line has the numbers of its names in base 36, each as the difference from the previous one.
///
/// The result is empty if it would make the file too large.
std::string search_index(const Boxes& boxes, const StackNames& names);

}  // namespace stackpipe::flamegraph
