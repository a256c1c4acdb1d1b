#pragma once

#include "core/config/pipeline.hpp"

namespace stackpipe {

/// A line for each thing that a pipeline reads, writes, runs or takes from the environment.
std::string describe_reach(const Pipeline& pipeline);

}  // namespace stackpipe
