#include "symbolizer/dwarf/dwarf_file.hpp"

namespace stackpipe {

DwarfFile::DwarfFile(const ElfFile* file) {
  if (file == nullptr) return;
  if (file->has_zstd_sections()) {
    std::vector<ElfFile::Part> parts;
    for (const std::string name :
         {".debug_info", ".debug_abbrev", ".debug_addr", ".debug_line", ".debug_line_str", ".debug_str",
          ".debug_str_offsets", ".debug_ranges", ".debug_rnglists", ".debug_frame", ".gnu_debugaltlink"})
      parts.push_back({name, file->content_of(name)});
    open(file->header().e_machine, parts);
  } else if (const std::optional<File> again = open_regular_file(file->path())) {
    // libdw looks for split and shared debug files from the folder of an open descriptor.
    dwarf_.reset(dwarf_begin(again->descriptor(), DWARF_C_READ));
  } else {
    dwarf_.reset(dwarf_begin_elf(file->handle(), DWARF_C_READ, nullptr));
  }
}

void DwarfFile::open(std::uint16_t machine, const std::vector<ElfFile::Part>& parts) {
  parts_ = ElfFile::from_parts(machine, parts);
  if (parts_) dwarf_.reset(dwarf_begin_elf(parts_->handle(), DWARF_C_READ, nullptr));
}

}  // namespace stackpipe
