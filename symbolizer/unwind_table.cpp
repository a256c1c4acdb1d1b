#include "symbolizer/unwind_table.hpp"

#include <cstdlib>

namespace stackpipe {

UnwindTable::UnwindTable(ModuleFiles files, const Architecture& architecture)
    : files_(std::move(files)),
      architecture_(architecture),
      eh_frames_(files_.program ? dwarf_getcfi_elf(files_.program->handle()) : nullptr, dwarf_cfi_end) {}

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
    dwarf_ = open_dwarf(has_table(files_.program) ? files_.program.get()
                        : has_table(files_.debug) ? files_.debug.get()
                                                  : nullptr);
  }
  return dwarf_getcfi(dwarf_->get());
}

}  // namespace stackpipe
