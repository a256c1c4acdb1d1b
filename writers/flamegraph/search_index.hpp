#pragma once

#include <string>

#include "writers/flamegraph/layout.hpp"

namespace stackpipe::flamegraph {

/// What the picture's search must know beyond the boxes: each name's exact share, and which names the grey
/// boxes stand for. It is text, with a line for each name and then one for each grey box.
///
/// A name's line is its share, in a comparison also its share of the baseline, and the name, with tabs
/// between. After an empty line, a box's line has the numbers of its names in base 36, each as its distance
/// from the last.
///
/// It is empty where it would make the picture heavy.
std::string search_index(const Boxes& boxes, const StackNames& names);

}  // namespace stackpipe::flamegraph
