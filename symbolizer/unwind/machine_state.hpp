#pragma once

#include <elf.h>
#include <elfutils/libdw.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

namespace stackpipe {

/// What unwinding must know of a 64-bit processor. Registers have their DWARF numbers.
struct Architecture {
  unsigned stack_pointer;
  unsigned frame_pointer;
  unsigned register_count;
  std::uint16_t elf_machine;
};

inline constexpr Architecture x86_64_architecture{7, 6, 17, EM_X86_64};
inline constexpr Architecture aarch64_architecture{31, 29, 32, EM_AARCH64};

/// A thread's registers in one frame, with a copy of the top of its stack.
struct MachineState {
  std::array<std::uint64_t, 32> registers{};
  std::uint64_t program_counter = 0;
  std::uint64_t stack_start = 0;
  std::string_view stack;

  /// Returns nothing for an address outside the copied stack.
  [[nodiscard]] std::optional<std::uint64_t> read(std::uint64_t address) const {
    const std::uint64_t at = address - stack_start;
    std::uint64_t word = 0;
    if (at >= stack.size() || stack.size() - at < sizeof word) return std::nullopt;
    std::memcpy(&word, stack.data() + at, sizeof word);
    return word;
  }

  [[nodiscard]] bool is_past_copy(std::uint64_t address) const {
    return address >= stack_start && !read(address);
  }
};

/// Evaluates an expression of an unwind table. Nothing if it reads outside the stack's copy, or has an
/// operation that compilers do not use there.
std::optional<std::uint64_t> evaluate_expression(std::span<const Dwarf_Op> expression,
                                                 const MachineState& state, std::uint64_t frame_address);

}  // namespace stackpipe
