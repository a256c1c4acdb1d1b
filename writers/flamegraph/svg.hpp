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

}  // namespace stackpipe::flamegraph
