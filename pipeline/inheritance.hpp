#pragma once

#include "pipeline/layers.hpp"

namespace stackpipe {

/// One map of `plugins`, `limits` and the four sections, with every entry in its long form. Variables are
/// still to be filled in. A gate that `writers:` has replaced stays, marked, so that it can still be switched
/// off.
Tree merge_layers(const std::vector<Layer>& layers, const Registry& registry, Mistakes& mistakes);

/// Once the entries that are switched off are gone: notes a mistake for each marked gate that is left.
void refuse_dropped_gates(const Tree& pipeline, Mistakes& mistakes);

}  // namespace stackpipe
