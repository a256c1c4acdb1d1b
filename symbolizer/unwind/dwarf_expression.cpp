#include <dwarf.h>

#include <boost/container/small_vector.hpp>

#include "symbolizer/unwind/machine_state.hpp"

namespace stackpipe {
namespace {

/// The value of an operation that takes nothing off the stack.
std::optional<std::uint64_t> operand(const Dwarf_Op& op, const MachineState& state,
                                     std::uint64_t frame_address) {
  const auto from_register = [&](std::uint64_t number, std::uint64_t offset) -> std::optional<std::uint64_t> {
    if (number >= state.registers.size()) return std::nullopt;
    return state.registers[number] + offset;
  };
  if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) return op.atom - DW_OP_lit0;
  if (op.atom >= DW_OP_const1u && op.atom <= DW_OP_consts) return op.number;
  if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31)
    return from_register(op.atom - DW_OP_breg0, op.number);
  if (op.atom == DW_OP_bregx) return from_register(op.number, op.number2);
  if (op.atom == DW_OP_regx) return from_register(op.number, 0);
  if (op.atom == DW_OP_call_frame_cfa) return frame_address;
  return std::nullopt;
}

std::optional<std::uint64_t> combine(std::uint8_t atom, std::uint64_t a, std::uint64_t b) {
  switch (atom) {
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_shl:
      return a << (b % 64);
    case DW_OP_shr:
      return a >> (b % 64);
    case DW_OP_ge:
      return static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<std::uint64_t> evaluate_expression(std::span<const Dwarf_Op> expression,
                                                 const MachineState& state, std::uint64_t frame_address) {
  boost::container::small_vector<std::uint64_t, 8> stack;
  for (const Dwarf_Op& op : expression) {
    std::optional<std::uint64_t> result = operand(op, state, frame_address);
    if (!result && !stack.empty()) {
      const std::uint64_t top = stack.back();
      stack.pop_back();
      if (op.atom == DW_OP_drop) continue;
      if (op.atom == DW_OP_deref) {
        result = state.read(top);
      } else if (op.atom == DW_OP_plus_uconst) {
        result = top + op.number;
      } else if (!stack.empty()) {
        result = combine(op.atom, stack.back(), top);
        stack.pop_back();
      }
    }
    if (!result) return std::nullopt;
    stack.push_back(*result);
  }
  if (stack.empty()) return std::nullopt;
  return stack.back();
}

}  // namespace stackpipe
