#pragma once

#include <string>
#include <vector>

#include "core/model/symbols.hpp"

namespace stackpipe::flamegraph {

struct Palette {
  std::string name;

  /// Returns `#rrggbb`, light enough for dark text. The colour depends only on the frame, so that a function
  /// has the same colour in every graph.
  std::string (*colour_of)(const FrameText& frame);

  std::string legend{};
};

/// Maps a change from -1 (gone) through 0 to 1 (new) to blue, grey and red.
std::string colour_of_change(double change);

/// The first palette is the default.
const std::vector<Palette>& palettes();

}  // namespace stackpipe::flamegraph
