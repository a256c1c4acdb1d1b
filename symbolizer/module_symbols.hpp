#pragma once

#include <optional>
#include <string>
#include <vector>

#include "symbolizer/debug_info.hpp"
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

  /// An address inside the call that returns to `address`. One that starts a symbol stays as it is, as in
  /// perf: a chain of frame pointers often takes a pointer to a function for a return address.
  std::uint64_t call_before(std::uint64_t address);

  [[nodiscard]] const ModuleFiles& files() const { return files_; }
  [[nodiscard]] const SymbolTable& table() const { return table_; }

  /// Why addresses have no name, and what would give them one. Safe to print.
  [[nodiscard]] std::string advice() const;

 private:
  ModuleFiles files_;
  SymbolDetail detail_;
  SymbolTable table_;
  std::optional<DebugInfo> debug_info_;
};

}  // namespace stackpipe
