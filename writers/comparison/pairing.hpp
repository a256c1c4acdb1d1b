#pragma once

#include "writers/comparison/growth.hpp"

namespace stackpipe {

/// Takes the differences between pairs, such as benchmarks or hosts, out of both series. `pairs_before` and
/// `pairs_after` give each run's pair, a number below `count`.
///
/// Each side's mean becomes the sum of its pairs' means, however many runs each has. A run's cost is divided
/// by the relative size of its pair, and weighs by that size. A pair that lacks a side is left out.
void level_pairs(Series& before, Series& after, const std::vector<std::size_t>& pairs_before,
                 const std::vector<std::size_t>& pairs_after, std::size_t count);

}  // namespace stackpipe
