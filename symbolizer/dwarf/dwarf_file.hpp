#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "symbolizer/elf_file.hpp"

namespace stackpipe {

/// The DWARF data of an ELF file. The file must outlive this object.
class DwarfFile {
 public:
  explicit DwarfFile(const ElfFile* file);
  /// Reads sections that were extracted from another file, such as a package.
  DwarfFile(std::uint16_t machine, const std::vector<ElfFile::Part>& parts) { open(machine, parts); }

  /// Returns null if there is no DWARF data that can be read.
  [[nodiscard]] Dwarf* get() const { return dwarf_.get(); }

 private:
  void open(std::uint16_t machine, const std::vector<ElfFile::Part>& parts);

  std::unique_ptr<ElfFile> parts_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
};

/// One unit's parts of a `.dwp` package, as the sections of its own `.dwo` file. None if the package lacks
/// it. libdw reads packages only from version 0.191.
std::vector<ElfFile::Part> unit_in_package(const ElfFile& package, std::uint64_t unit_id);

}  // namespace stackpipe
