#pragma once

#include <elfutils/libdw.h>

#include <vector>

#include "symbolizer/unwind/machine_state.hpp"

namespace stackpipe {

enum class UnwindStep {
  caller,           ///< The state is now the caller's, at its return address.
  interrupted,      ///< The state is now that of the code that a signal interrupted.
  outermost,        ///< There is no caller.
  beyond_the_copy,  ///< The caller lies deeper in the stack than was copied.
  lost,             ///< The rule led nowhere.
};

/// How to get from one address to its caller, as an unwind table gives it.
class UnwindRule {
 public:
  UnwindRule(Dwarf_Frame* frame, const Architecture& architecture);

  UnwindStep step(MachineState& state, const Architecture& architecture) const;
  /// True for a leaf function on AArch64, which has no frame in the chain of frame pointers.
  [[nodiscard]] bool keeps_return_address_in_register() const;

 private:
  /// Nearly all registers are saved at an offset from the frame's address, and so need no expression.
  struct Saved {
    unsigned number;
    std::uint64_t offset = 0;
    std::vector<Dwarf_Op> expression{};
    bool is_value = false;  ///< The expression gives the value, and not its address.
  };

  void add_register(Dwarf_Frame* frame, unsigned number);

  unsigned base_register_ = 0;
  std::uint64_t base_offset_ = 0;
  std::vector<Dwarf_Op> base_expression_;  ///< Unless it is empty, it replaces the base register and offset.
  std::vector<Saved> saved_;
  unsigned return_register_ = 0;
  bool is_signal_frame_ = false;
  bool is_outermost_ = false;
  bool is_usable_ = false;
};

/// Unwinds one frame of code that has no unwind table, such as a JIT compiler's.
UnwindStep step_by_frame_pointer(MachineState& state, const Architecture& architecture);

}  // namespace stackpipe
