#pragma once

#include "readers/perf/data/file/format.hpp"
#include "symbolizer/unwind/machine_state.hpp"

namespace stackpipe::perf_data {

/// Infers the processor from the recorded registers, as a killed recording does not name it. Returns null for
/// a processor whose stacks cannot be unwound.
const Architecture* architecture_of(const Attributes& attributes);

/// `registers` has a value for each bit of the event's `user_registers`.
MachineState machine_state(const Attributes& attributes, const Architecture& architecture,
                           std::string_view registers, std::string_view stack);

/// Whether samples have AArch64's link register without a stack dump, as `perf record -g` asks for there.
/// `processor` is empty if the recording does not name it.
bool records_link_register(const Attributes& attributes, std::string_view processor);
std::uint64_t link_register_of(const Attributes& attributes, std::string_view registers);

}  // namespace stackpipe::perf_data
