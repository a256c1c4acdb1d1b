#pragma once

#include <map>
#include <optional>

#include "symbolizer/dwarf/dwarf_file.hpp"
#include "symbolizer/file_search.hpp"
#include "symbolizer/symbol_table.hpp"
#include "symbolizer/unwind/unwind_rule.hpp"

namespace stackpipe {

/// A module's `.eh_frame` and `.debug_frame`, for one thread at a time.
class UnwindTable {
 public:
  UnwindTable(ModuleFiles files, const Architecture& architecture);

  /// Returns null if no rule covers the address. A rule lasts as long as the table.
  const UnwindRule* rule_at(std::uint64_t address);
  /// How the stack ends at a function of Go's runtime that starts a stack or switches stacks. Its rule does
  /// not say.
  [[nodiscard]] std::optional<UnwindStep> end_of_stack_at(std::uint64_t address);

  /// Returns an empty name if no symbol covers the address.
  std::string_view function_at(std::uint64_t address);

  [[nodiscard]] const ModuleFiles& files() const { return files_; }

 private:
  struct Known {
    std::uint64_t start;
    UnwindRule rule;
  };

  const UnwindRule* look_up(Dwarf_CFI* table, std::uint64_t address);
  Dwarf_CFI* debug_frames();

  ModuleFiles files_;
  Architecture architecture_;
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> eh_frames_;
  std::optional<DwarfFile> dwarf_;
  bool is_go_ = false;
  std::optional<SymbolTable> symbols_;
  std::multimap<std::uint64_t, Known> rules_by_end_;
};

}  // namespace stackpipe
