#pragma once

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Returns a line for each thing that a pipeline reads, writes, runs, takes from the environment or locks.
std::string describe_reach(const Pipeline& pipeline);

}  // namespace stackpipe
