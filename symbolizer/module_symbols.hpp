#pragma once

#include <optional>
#include <string>
#include <vector>

#include "symbolizer/dwarf/debug_info.hpp"
#include "symbolizer/symbol_table.hpp"

namespace stackpipe {

/// What to look up besides a function's name. Either needs DWARF data, which takes longer to read.
struct SymbolDetail {
  bool inlined_calls = false;
  bool lines = false;
};

/// Names the addresses of one module, for one thread at a time.
class ModuleSymbols {
 public:
  ModuleSymbols(ModuleFiles files, SymbolDetail detail);

  /// Outermost first; all but the first are inlined. None if the address has no name.
  std::vector<SourceFrame> frames_at(std::uint64_t address);

  /// An address inside the call that returns to `address`. If no function covers the byte before, there is no
  /// such call, and the address is returned unchanged. That happens for the return from a signal handler, and
  /// for a function pointer in a broken chain.
  std::uint64_t call_before(std::uint64_t address);

  [[nodiscard]] const ModuleFiles& files() const { return files_; }
  [[nodiscard]] const SymbolTable& table() const { return table_; }

  /// Why addresses have no name, and what would give them one. Safe to print.
  [[nodiscard]] std::string advice() const;
  [[nodiscard]] bool lacks_split_dwarf() const { return debug_info_ && debug_info_->lacks_split_unit(); }

 private:
  ModuleFiles files_;
  SymbolDetail detail_;
  SymbolTable table_;
  std::optional<DebugInfo> debug_info_;
};

}  // namespace stackpipe
