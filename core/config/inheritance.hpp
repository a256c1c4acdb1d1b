#pragma once

#include "core/config/layers.hpp"

namespace stackpipe {

/// One map of `plugins`, `limits` and the four sections, with every entry in its long form. Variables are
/// still to be filled in.
Tree merge_layers(const std::vector<Layer>& layers, const Registry& registry, Mistakes& mistakes);

}  // namespace stackpipe
