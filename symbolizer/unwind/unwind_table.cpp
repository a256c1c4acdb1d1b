#include "symbolizer/unwind/unwind_table.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/text/strings.hpp"

namespace stackpipe {

UnwindTable::UnwindTable(ModuleFiles files, const Architecture& architecture)
    : files_(std::move(files)),
      architecture_(architecture),
      eh_frames_(files_.program ? dwarf_getcfi_elf(files_.program->handle()) : nullptr, dwarf_cfi_end) {
  const ElfFile* const file = files_.program ? files_.program.get() : files_.debug.get();
  is_go_ = file != nullptr &&
           (file->section(".note.go.buildid") != nullptr || file->section(".gopclntab") != nullptr);
}

std::string_view UnwindTable::function_at(std::uint64_t address) {
  if (!symbols_) symbols_.emplace(files_);
  return symbols_->name_at(address);
}

std::optional<UnwindStep> UnwindTable::end_of_stack_at(std::uint64_t address) {
  std::string_view name = is_go_ ? function_at(address) : "";
  consume_suffix(name, ".abi0");
  if (name != "gogo" && !consume_prefix(name, "runtime.")) return std::nullopt;
  constexpr std::array starts{"goexit", "mstart", "rt0_go"};
  constexpr std::array switches{"systemstack", "morestack", "mcall",    "asmcgocall", "cgocallback",
                                "gogo",        "nanotime1", "walltime", "clone"};
  if (std::ranges::count(starts, name) > 0) return UnwindStep::outermost;
  return std::ranges::count(switches, name) > 0 ? std::optional(UnwindStep::lost) : std::nullopt;
}

const UnwindRule* UnwindTable::rule_at(std::uint64_t address) {
  const auto known = rules_by_end_.upper_bound(address);
  if (known != rules_by_end_.end() && known->second.start <= address) return &known->second.rule;
  const UnwindRule* const rule = look_up(eh_frames_.get(), address);
  return rule != nullptr ? rule : look_up(debug_frames(), address);
}

const UnwindRule* UnwindTable::look_up(Dwarf_CFI* table, std::uint64_t address) {
  Dwarf_Frame* found = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, address, &found) != 0) return nullptr;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);
  // After DW_CFA_restore_state, libdw gives too early a start, so the rule is trusted only from here on.
  Dwarf_Addr end = 0;
  dwarf_frame_info(found, nullptr, &end, nullptr);
  return &rules_by_end_.emplace(end, Known{address, UnwindRule(found, architecture_)})->second.rule;
}

Dwarf_CFI* UnwindTable::debug_frames() {
  if (!dwarf_) {
    const auto has_table = [](const std::unique_ptr<ElfFile>& file) {
      return file && (file->section(".debug_frame") != nullptr || file->section(".zdebug_frame") != nullptr);
    };
    dwarf_.emplace(has_table(files_.program) ? files_.program.get()
                   : has_table(files_.debug) ? files_.debug.get()
                                             : nullptr);
  }
  return dwarf_getcfi(dwarf_->get());
}

}  // namespace stackpipe
