#pragma once

#include "pipeline/layers.hpp"

namespace stackpipe {

/// Merges layers into one map of `plugins`, `limits` and the four sections, with entries in their long form
/// and variables unexpanded. A gate that `writers:` replaced is kept and marked, so it can still be switched
/// off.
Tree merge_layers(const std::vector<Layer>& layers, const Registry& registry, Mistakes& mistakes);

/// Notes a mistake for each marked gate that is left. Call this after removing the disabled entries.
void refuse_dropped_gates(const Tree& pipeline, Mistakes& mistakes);

}  // namespace stackpipe
