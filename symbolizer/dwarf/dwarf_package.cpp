#include <cstring>
#include <map>

#include "symbolizer/dwarf/dwarf_file.hpp"

namespace stackpipe {
namespace {

/// Reads a number at an offset. Returns 0 past the end.
template <typename Number>
Number number_in(std::string_view bytes, std::uint64_t offset) {
  Number number = 0;
  if (offset + sizeof number <= bytes.size()) std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

}  // namespace

// The index is that of section 7.3.5 of DWARF 5, and of GNU's version 2 before it.
std::vector<ElfFile::Part> unit_in_package(const ElfFile& package, std::uint64_t unit_id) {
  const std::string_view index = package.content_of(".debug_cu_index");
  const auto word = [&](std::uint64_t offset) -> std::uint64_t {
    return number_in<std::uint32_t>(index, offset);
  };
  const std::uint64_t columns = word(4);
  const std::uint64_t units = word(8);
  const std::uint64_t slots = word(12);
  constexpr std::uint64_t ids = 16;
  const std::uint64_t rows = ids + 8 * slots;
  const std::uint64_t kinds = rows + 4 * slots;
  constexpr std::uint64_t most_columns = 8;
  if (kinds > index.size() || columns > most_columns) return {};

  std::uint64_t row = 0;
  for (std::uint64_t slot = 0; slot < slots && row == 0; ++slot) {
    if (number_in<std::uint64_t>(index, ids + 8 * slot) == unit_id) row = word(rows + 4 * slot);
  }
  if (row == 0) return {};

  std::map<std::uint64_t, std::string> names{
      {1, ".debug_info.dwo"}, {3, ".debug_abbrev.dwo"}, {6, ".debug_str_offsets.dwo"}};
  if (number_in<std::uint16_t>(index, 0) >= 5) names.emplace(8, ".debug_rnglists.dwo");
  std::vector<ElfFile::Part> parts{{".debug_str.dwo", package.content_of(".debug_str.dwo")}};
  for (std::uint64_t column = 0; column < columns; ++column) {
    const auto name = names.find(word(kinds + 4 * column));
    if (name == names.end()) continue;
    const std::string_view whole = package.content_of(name->second);
    const std::uint64_t offset = word(kinds + 4 * (row * columns + column));
    if (offset > whole.size()) return {};
    parts.push_back(
        {name->second, whole.substr(offset, word(kinds + 4 * ((units + row) * columns + column)))});
  }
  return parts;
}

}  // namespace stackpipe
