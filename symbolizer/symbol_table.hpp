#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "symbolizer/file_search.hpp"

namespace stackpipe {

/// A module's ELF symbols and PLT entries. Of several names for one address, it picks the one that perf does.
class SymbolTable {
 public:
  /// `files` must outlive the table.
  explicit SymbolTable(const ModuleFiles& files);

  /// The demangled name, which lasts as long as the table. Empty if no symbol covers the address.
  std::string_view name_at(std::uint64_t address);

  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view symbol) const;

  /// False if the table has only the symbols that the module exports.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

 private:
  struct Symbol {
    std::uint64_t start;
    std::uint64_t end;  ///< A symbol without a size ends with its section.
    const char* name;
    std::uint32_t order;
    std::uint8_t binding;
    bool has_size;
    bool is_plt_entry;
  };

  bool add_symbols(const ElfFile& file, std::string_view section_name);
  void add_plt_entries(const ElfFile& file);
  [[nodiscard]] std::string best_name(std::size_t first, std::size_t last) const;

  std::unique_ptr<ElfFile> embedded_;
  std::vector<Symbol> symbols_;
  tsl::robin_map<std::size_t, std::string_view> known_names_;
  std::deque<std::string> names_;
  bool is_complete_ = false;
};

}  // namespace stackpipe
