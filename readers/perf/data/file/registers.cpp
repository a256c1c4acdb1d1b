#include <bit>

#include "readers/perf/data/file/sample_fields.hpp"

namespace stackpipe::perf_data {

constexpr std::uint64_t link_register_bit = std::uint64_t{1} << 30;

bool records_link_register(const Attributes& attributes, std::string_view processor) {
  if (!attributes.has(user_registers_field) || attributes.has(user_stack_field) ||
      !attributes.has(callchain_field))
    return false;
  return processor.empty() ? attributes.user_registers == link_register_bit
                           : processor == "aarch64" && (attributes.user_registers & link_register_bit) != 0;
}

std::uint64_t link_register_of(const Attributes& attributes, std::string_view registers) {
  ByteCursor values(registers, "", 0);
  values.take_array(std::popcount(attributes.user_registers & (link_register_bit - 1)), 8);
  return values.u64();
}

const Architecture* architecture_of(const Attributes& attributes) {
  constexpr std::uint64_t x86_64_general = 0xFF01FF;
  constexpr std::uint64_t aarch64_general = (std::uint64_t{1} << 33) - 1;
  constexpr std::uint64_t aarch64_vector_granule = std::uint64_t{1} << 46;
  const std::uint64_t mask = attributes.user_registers;
  if ((mask & ~aarch64_vector_granule) == aarch64_general) return &aarch64_architecture;
  // The segment registers DS to GS cannot be recorded there.
  return (mask & x86_64_general) == x86_64_general && (mask & 0xF000) == 0 ? &x86_64_architecture : nullptr;
}

MachineState machine_state(const Attributes& attributes, const Architecture& architecture,
                           std::string_view registers, std::string_view stack) {
  constexpr unsigned program_counter = 32;
  constexpr unsigned none = 33;
  constexpr std::array<unsigned, 24> x86_64_numbers{
      0, 3, 2,  1,  4,  5,  6,  7, program_counter, none, none, none, none, none, none, none,
      8, 9, 10, 11, 12, 13, 14, 15};
  MachineState state{.stack = stack};
  ByteCursor values(registers, "", 0);
  for (std::uint64_t mask = attributes.user_registers; mask != 0; mask &= mask - 1) {
    const auto bit = static_cast<unsigned>(std::countr_zero(mask));
    const unsigned number = &architecture == &aarch64_architecture ? bit
                            : bit < x86_64_numbers.size()          ? x86_64_numbers[bit]
                                                                   : none;
    const std::uint64_t value = values.u64();
    if (number == program_counter) state.program_counter = value;
    if (number < state.registers.size()) state.registers[number] = value;
  }
  state.stack_start = state.registers[architecture.stack_pointer];
  return state;
}

}  // namespace stackpipe::perf_data
