#pragma once

#include <string>

#include "writers/flamegraph/layout.hpp"

namespace stackpipe::flamegraph {

/// Returns what the SVG's search needs besides the boxes: each name's exact share, and the names that the
/// grey boxes stand for. The text has a line for each name, an empty line, and a line for each grey box.
///
/// A name's line has its share, in a comparison also its share of the baseline, and the name, separated by
/// tabs. A box's line has the numbers of its names in base 36, each as the difference from the previous one.
///
/// The result is empty if it would make the file too large.
std::string search_index(const Boxes& boxes, const StackNames& names);

}  // namespace stackpipe::flamegraph
