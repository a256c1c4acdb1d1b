#pragma once

#include "core/io/input.hpp"
#include "readers/shared/child.hpp"

namespace stackpipe {

/// Has an input's text be the output of a program.
void pipe_through(Input& input, const ChildSetup& setup);

}  // namespace stackpipe
