#include "symbolizer/unwind/unwind_rule.hpp"

#include <dwarf.h>

#include <algorithm>
#include <span>
#include <utility>

namespace stackpipe {

UnwindRule::UnwindRule(Dwarf_Frame* frame, const Architecture& architecture) {
  return_register_ = static_cast<unsigned>(dwarf_frame_info(frame, nullptr, nullptr, &is_signal_frame_));
  Dwarf_Op* ops = nullptr;
  std::size_t count = 0;
  if (return_register_ >= architecture.register_count || dwarf_frame_cfa(frame, &ops, &count) != 0 ||
      count == 0)
    return;
  is_usable_ = true;
  if (count == 1 && ops->atom == DW_OP_bregx && ops->number < architecture.register_count) {
    base_register_ = static_cast<unsigned>(ops->number);
    base_offset_ = ops->number2;
  } else {
    base_expression_.assign(ops, ops + count);
  }
  for (unsigned number = 0; number < architecture.register_count; ++number) {
    // The caller's stack pointer is the frame's address.
    if (number != architecture.stack_pointer) add_register(frame, number);
  }
}

void UnwindRule::add_register(Dwarf_Frame* frame, unsigned number) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* first = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &first, &count) != 0) return;
  // With no operations, libdw gives a null pointer for an unchanged register, and another for an undefined
  // one.
  if (count == 0) {
    if (number == return_register_) is_outermost_ = first != nullptr;
    return;
  }
  const std::span<const Dwarf_Op> ops(first, count);
  if (ops[0].atom == DW_OP_call_frame_cfa &&
      (count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst))) {
    saved_.push_back({number, count == 2 ? ops[1].number : 0});
    return;
  }
  const bool ends_in_mark = ops.back().atom == DW_OP_stack_value;
  saved_.push_back({number,
                    0,
                    {ops.begin(), ops.end() - (ends_in_mark ? 1 : 0)},
                    ends_in_mark || ops[0].atom == DW_OP_regx});
}

UnwindStep UnwindRule::step(MachineState& state, const Architecture& architecture) const {
  if (is_outermost_) return UnwindStep::outermost;
  if (!is_usable_) return UnwindStep::lost;
  const std::optional<std::uint64_t> base = base_expression_.empty()
                                                ? state.registers[base_register_] + base_offset_
                                                : evaluate_expression(base_expression_, state, 0);
  if (!base) return UnwindStep::lost;

  // Expressions see the registers as they were, so none is changed until all are known.
  std::array<std::uint64_t, std::tuple_size_v<decltype(state.registers)>> values;
  for (std::size_t i = 0; i < saved_.size(); ++i) {
    const Saved& saved = saved_[i];
    const std::optional<std::uint64_t> place =
        saved.expression.empty() ? *base + saved.offset : evaluate_expression(saved.expression, state, *base);
    const std::optional<std::uint64_t> value = saved.is_value || !place ? place : state.read(*place);
    if (!value && saved.number == return_register_)
      return place && state.is_past_copy(*place) ? UnwindStep::beyond_the_copy : UnwindStep::lost;
    // An epilogue has restored the registers whose places are above the top of the stack.
    values[i] = value.value_or(state.registers[saved.number]);
  }
  for (std::size_t i = 0; i < saved_.size(); ++i) state.registers[saved_[i].number] = values[i];

  const std::uint64_t caller = state.registers[return_register_];
  const std::uint64_t top = std::exchange(state.registers[architecture.stack_pointer], *base);
  if (caller == 0) return UnwindStep::outermost;
  if (!is_signal_frame_ && (*base < top || (*base == top && caller == state.program_counter)))
    return UnwindStep::lost;
  state.program_counter = caller;
  return is_signal_frame_ ? UnwindStep::interrupted : UnwindStep::caller;
}

UnwindStep step_by_frame_pointer(MachineState& state, const Architecture& architecture) {
  std::uint64_t& frame = state.registers[architecture.frame_pointer];
  std::uint64_t& top = state.registers[architecture.stack_pointer];
  if (frame == 0) return UnwindStep::outermost;
  // A value farther than this from the stack pointer is no frame pointer.
  constexpr std::uint64_t largest_frame = 1 << 16;
  if (frame - top > largest_frame) return UnwindStep::lost;
  const std::optional<std::uint64_t> caller = state.read(frame + 8);
  const std::optional<std::uint64_t> callers_frame = state.read(frame);
  if (!caller || !callers_frame) return UnwindStep::beyond_the_copy;
  top = frame + 16;
  frame = *callers_frame;
  state.program_counter = *caller;
  return state.program_counter == 0 ? UnwindStep::outermost : UnwindStep::caller;
}

bool UnwindRule::keeps_return_address_in_register() const {
  return is_usable_ && !is_outermost_ && std::ranges::count(saved_, return_register_, &Saved::number) == 0;
}

}  // namespace stackpipe
