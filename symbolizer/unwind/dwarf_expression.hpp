#pragma once

#include <elfutils/libdw.h>

#include <span>

#include "symbolizer/unwind/machine_state.hpp"

namespace stackpipe {

/// Evaluates an expression of an unwind table. Nothing if it reads outside the stack's copy, or has an
/// operation that compilers do not use there.
std::optional<std::uint64_t> evaluate_expression(std::span<const Dwarf_Op> expression,
                                                 const MachineState& state, std::uint64_t frame_address);

}  // namespace stackpipe
