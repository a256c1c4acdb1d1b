#pragma once

#include <string>
#include <vector>

#include "core/model/symbols.hpp"

namespace stackpipe::flamegraph {

struct Palette {
  std::string name;

  /// As `#rrggbb`, light enough for dark text. It depends on the frame alone, so that a function has one
  /// colour in every graph.
  std::string (*colour_of)(const FrameText& frame);

  std::string legend{};
};

/// From blue for -1, which is gone, through grey to red for 1, which is new.
std::string colour_of_change(double change);

/// The default first.
const std::vector<Palette>& palettes();

}  // namespace stackpipe::flamegraph
