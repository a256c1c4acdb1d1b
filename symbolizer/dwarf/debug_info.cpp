#include "symbolizer/dwarf/debug_info.hpp"

#include <dwarf.h>

#include "core/text/strings.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe {
namespace {

/// Returns whether the entry has any code. `unit_base` is the base address of a unit for which libdw has
/// none.
bool add_ranges(Dwarf_Die& die, std::size_t number, NestedRanges& ranges, Dwarf_Addr unit_base = 0) {
  if (dwarf_hasattr(&die, DW_AT_ranges) == 0) unit_base = 0;
  bool has_code = false;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    if (base == 0) {
      start += unit_base;
      end += unit_base;
    }
    // Linkers move the code that they discard to one of these addresses.
    if (start <= 1 || start >= end) continue;
    ranges.add(start, end, number);
    has_code = true;
  }
  return has_code;
}

std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string_view text_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return text_or_empty(dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute)));
}

std::uint32_t number_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &number);
  return static_cast<std::uint32_t>(number);
}

/// The file that an attribute gives by its index in the line table of the attribute's own unit, or of
/// `skeleton`.
std::string_view file_attribute(Dwarf_Die& die, unsigned name, Dwarf_Die* skeleton) {
  Dwarf_Attribute attribute;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Half version = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &index) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, &version, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      (index == 0 && version < 5) ||
      dwarf_getsrcfiles(skeleton != nullptr ? skeleton : &unit, &files, nullptr) != 0)
    return {};
  return text_or_empty(dwarf_filesrc(files, index, nullptr, nullptr));
}

struct SourceLine {
  std::string_view file;
  std::uint32_t line = 0;
};

SourceLine line_at_address(Dwarf_Die& unit, std::uint64_t address) {
  Dwarf_Line* const row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
  return {text_or_empty(dwarf_linesrc(row, nullptr, nullptr)), static_cast<std::uint32_t>(line)};
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& file, const ElfFile* package)
    : file_(file), package_(package), dwarf_(&file) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  std::uint8_t type = 0;
  // .debug_aranges would do, but clang does not write it.
  while (dwarf_.get() != nullptr &&
         dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, &die, nullptr) == 0) {
    if ((type == DW_UT_compile || type == DW_UT_skeleton) && add_ranges(die, units_.size(), unit_ranges_))
      units_.push_back({die, die});
  }
  unit_ranges_.finish();
}

bool DebugInfo::find_split_entries(Unit& unit) const {
  Dwarf_Die split{};
  std::uint8_t type = 0;
  std::uint64_t id = 0;
  dwarf_cu_info(unit.die.cu, nullptr, &type, nullptr, &split, &id, nullptr, nullptr);
  if (type != DW_UT_skeleton) return true;
  if (split.addr == nullptr) {
    std::vector<ElfFile::Part> parts =
        package_ != nullptr ? unit_in_package(*package_, id) : std::vector<ElfFile::Part>{};
    if (parts.empty()) return false;
    // The addresses stay in the linked file, where the skeleton says which are this unit's.
    const auto add_own = [&](const std::string& name, std::size_t start) {
      const std::string_view whole = file_.content_of(name);
      parts.push_back({name + ".dwo", whole.substr(std::min(start, whole.size()))});
    };
    add_own(".debug_addr", std::max(number_attribute(unit.die, DW_AT_addr_base),
                                    number_attribute(unit.die, DW_AT_GNU_addr_base)));
    add_own(".debug_ranges", number_attribute(unit.die, DW_AT_GNU_ranges_base));
    Dwarf* const dwarf = unit.from_package.emplace(file_.header().e_machine, parts).get();
    Dwarf_CU* first = nullptr;
    if (dwarf == nullptr || dwarf_get_units(dwarf, nullptr, &first, nullptr, nullptr, &split, nullptr) != 0)
      return false;
  }
  unit.entries = split;
  return true;
}

void DebugInfo::index(Unit& unit) {
  unit.is_indexed = true;
  if (!find_split_entries(unit)) lacks_split_unit_ = true;
  Dwarf_Addr base = 0;
  if (unit.from_package) dwarf_lowpc(&unit.die, &base);

  struct Parent {
    Dwarf_Die die;
    std::optional<std::size_t> scope;
  };
  for (std::vector<Parent> parents{{unit.entries}}; !parents.empty();) {
    Parent parent = parents.back();
    parents.pop_back();
    Dwarf_Die die;
    for (int status = dwarf_child(&parent.die, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
      const int tag = dwarf_tag(&die);
      std::optional<std::size_t> scope = parent.scope;
      const bool is_inlined = tag == DW_TAG_inlined_subroutine && scope;
      if ((tag == DW_TAG_subprogram || is_inlined) &&
          add_ranges(die, unit.scopes.size(), unit.ranges, base)) {
        unit.scopes.push_back({die, is_inlined ? scope : std::nullopt});
        scope = unit.scopes.size() - 1;
      }
      if (dwarf_haschildren(&die) > 0) parents.push_back({die, scope});
    }
  }
  unit.ranges.finish();
}

const std::string& DebugInfo::name_of(Scope& scope, Unit& unit) {
  if (scope.name) return *scope.name;
  for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
    if (const std::string_view symbol = text_attribute(scope.die, attribute); !symbol.empty())
      return scope.name.emplace(demangle(symbol));
  }
  // In other languages, the plain name lacks the namespace and class that the ELF symbol has.
  const int language = dwarf_srclang(&unit.entries);
  const bool has_plain_names = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
                               language == DW_LANG_C11 || language == DW_LANG_Mips_Assembler;
  return scope.name.emplace(scope.caller || has_plain_names ? text_attribute(scope.die, DW_AT_name) : "");
}

std::vector<SourceFrame> DebugInfo::frames_at(std::uint64_t address, bool with_lines) {
  std::vector<SourceFrame> frames;
  const std::optional<std::size_t> unit_number = unit_ranges_.innermost_at(address);
  if (!unit_number) return frames;
  Unit& unit = units_[*unit_number];
  if (!unit.is_indexed) index(unit);
  Dwarf_Die* const skeleton = unit.from_package ? &unit.die : nullptr;
  SourceLine place = with_lines ? line_at_address(unit.die, address) : SourceLine{};
  for (auto number = unit.ranges.innermost_at(address); number; number = unit.scopes[*number].caller) {
    Scope& scope = unit.scopes[*number];
    SourceFrame& frame = frames.emplace_back(SourceFrame{name_of(scope, unit)});
    if (!with_lines) continue;
    // A function has one file, so a line of another file is left out.
    frame.file = file_attribute(scope.die, DW_AT_decl_file, skeleton);
    if (frame.file.empty()) frame.file = place.file;
    frame.line = base_name(frame.file) == base_name(place.file) ? place.line : 0;
    frame.start_line = number_attribute(scope.die, DW_AT_decl_line);
    place = {file_attribute(scope.die, DW_AT_call_file, skeleton),
             number_attribute(scope.die, DW_AT_call_line)};
  }
  // Assembly has lines and no functions.
  if (frames.empty() && !place.file.empty()) frames.push_back({"", place.file, place.line});
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace stackpipe
