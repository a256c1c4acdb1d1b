#pragma once

#include <elfutils/libdw.h>

#include <memory>

#include "symbolizer/elf_file.hpp"

namespace stackpipe {

using DwarfFile = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

/// Null if the file has no DWARF data that can be read. The file must last as long as the result.
inline DwarfFile open_dwarf(const ElfFile* file) {
  if (file == nullptr) return {nullptr, dwarf_end};
  // libdw looks for split and shared debug files from the folder of an open descriptor.
  if (const std::optional<File> again = open_regular_file(file->path()))
    return {dwarf_begin(again->descriptor(), DWARF_C_READ), dwarf_end};
  return {dwarf_begin_elf(file->handle(), DWARF_C_READ, nullptr), dwarf_end};
}

}  // namespace stackpipe
