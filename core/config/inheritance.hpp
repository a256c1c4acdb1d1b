#pragma once

#include "core/config/layers.hpp"

namespace stackpipe {

struct MergedLayers {
  /// One map of `plugins`, `limits` and the four sections, with every entry in its long form. Variables are
  /// still to be filled in.
  Tree tree;
  /// The name of each gate that an extended file runs, by its place.
  std::map<std::string, std::string> inherited_gates;
};

MergedLayers merge_layers(const std::vector<Layer>& layers, const Registry& registry, Mistakes& mistakes);

}  // namespace stackpipe
