#pragma once

#include "core/io/input.hpp"
#include "readers/shared/child.hpp"

namespace stackpipe {

/// Replaces an input's bytes with the output of a program.
void pipe_through(Input& input, const ChildSetup& setup);

}  // namespace stackpipe
