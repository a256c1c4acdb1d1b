#pragma once

#include "readers/perf/data/format.hpp"
#include "symbolizer/machine_state.hpp"

namespace stackpipe::perf_data {

/// Told by which registers are recorded, as a killed recording does not name its processor. Null for one
/// whose stacks cannot be unwound here.
const Architecture* architecture_of(const Attributes& attributes);

/// `registers` has a value for each bit of the event's `user_registers`.
MachineState machine_state(const Attributes& attributes, const Architecture& architecture,
                           std::string_view registers, std::string_view stack);

}  // namespace stackpipe::perf_data
