#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "symbolizer/dwarf/dwarf_file.hpp"
#include "symbolizer/nested_ranges.hpp"

namespace stackpipe {

/// One function at an address. Its texts last as long as the object that returned it.
struct SourceFrame {
  std::string_view name;
  std::string_view file{};
  std::uint32_t line = 0;
  std::uint32_t start_line = 0;
};

/// The functions, inlined calls and lines in a module's DWARF data. A compilation unit is indexed when an
/// address in it is first asked for.
class DebugInfo {
 public:
  /// `package` may be null.
  DebugInfo(const ElfFile& file, const ElfFile* package);

  /// The function at an address and those inlined in it, outermost first; none if it is not described. The
  /// outermost has no name if its ELF symbol says more.
  std::vector<SourceFrame> frames_at(std::uint64_t address, bool with_lines);

  /// Whether an address was in a unit whose split DWARF data was not found.
  [[nodiscard]] bool lacks_split_unit() const { return lacks_split_unit_; }

 private:
  struct Scope {
    Dwarf_Die die;
    std::optional<std::size_t> caller;  ///< The index of the function that it is inlined in.
    std::optional<std::string> name{};
  };

  struct Unit {
    Dwarf_Die die;      ///< Has the ranges and the line table.
    Dwarf_Die entries;  ///< Has the functions. It is in another file if the DWARF data is split.
    std::optional<DwarfFile> from_package{};  ///< Owns `entries` if they come from a package.
    bool is_indexed = false;
    std::vector<Scope> scopes{};
    NestedRanges ranges{};
  };

  bool find_split_entries(Unit& unit) const;
  void index(Unit& unit);
  static const std::string& name_of(Scope& scope, Unit& unit);

  const ElfFile& file_;
  const ElfFile* package_;
  bool lacks_split_unit_ = false;
  DwarfFile dwarf_;
  std::deque<Unit> units_;
  NestedRanges unit_ranges_;
};

}  // namespace stackpipe
