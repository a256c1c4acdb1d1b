#include "symbolizer/module_symbols.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe {

ModuleSymbols::ModuleSymbols(ModuleFiles files, SymbolDetail detail)
    : files_(std::move(files)), detail_(detail), table_(files_) {
  const ElfFile* const file =
      files_.debug && files_.debug->has_dwarf() ? files_.debug.get() : files_.program.get();
  // A kernel module's DWARF data would have to be relocated first.
  if ((detail.inlined_calls || detail.lines) && file != nullptr && file->has_dwarf() &&
      file->header().e_type != ET_REL)
    debug_info_.emplace(*file);
}

std::vector<SourceFrame> ModuleSymbols::frames_at(std::uint64_t address) {
  std::vector<SourceFrame> frames;
  if (debug_info_) frames = debug_info_->frames_at(address, detail_.lines);
  if (frames.empty() || !detail_.inlined_calls) frames.resize(1);
  // Whether lines are looked up must not change a name.
  if (frames[0].name.empty() || !detail_.inlined_calls) frames[0].name = table_.name_at(address);
  if (frames[0].name.empty()) frames.clear();
  std::erase_if(frames, [](const SourceFrame& frame) { return frame.name.empty(); });
  return frames;
}

std::uint64_t ModuleSymbols::call_before(std::uint64_t address) {
  const std::string_view name = table_.name_at(address);
  return name.empty() || name.data() == table_.name_at(address - 1).data() ? address - 1 : address;
}

std::string ModuleSymbols::advice() const {
  if (files_.is_only_other_build())
    return fmt::format("{} is another build; put the recorded one on symbol_path",
                       printable(files_.other_build));
  if (!files_.is_found() && files_.is_outside)
    return "the file is outside the folders of --confine; add its folder, or copy it to symbol_path";
  if (!files_.is_found()) return "the file was not found; put it on symbol_path";
  if (table_.is_complete()) return "no symbol covers these addresses";
  return "it is stripped; install its debug symbols (-dbgsym, -debuginfo), or set symbol_path";
}

}  // namespace stackpipe
