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
    debug_info_.emplace(*file, files_.package.get());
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
  const bool follows_no_function = table_.name_at(address - 1).empty() &&
                                   (table_.is_complete() || table_.name_at(address).ends_with("sigreturn"));
  return follows_no_function ? address : address - 1;
}

std::string ModuleSymbols::advice() const {
  if (table_.is_complete()) return "no symbol covers these addresses";
  if (!files_.is_found() && files_.is_outside)
    return "the file is outside the folders of --confine; add its folder, or give a copy with --symbol-path";
  const std::string which = files_.build_id.empty() ? "the file that ran, under its own name,"
                                                    : "the build " + printable(files_.build_id);
  const std::string_view server = files_.was_requested      ? ", as no debuginfod server supplied it"
                                  : files_.build_id.empty() ? ""
                                                            : ", or --debuginfod";
  if (files_.is_found())
    return fmt::format(
        "it is stripped; install its debug symbols (-dbgsym, -debuginfo), or give those of {} with "
        "--symbol-path{}",
        which, server);
  if (files_.shares_path)
    return "the recording has several files at this path, and no build id for each; record with "
           "--buildid-mmap";
  return fmt::format("{}; give {} with --symbol-path{}",
                     files_.is_refused() ? files_.refusal : "the file was not found", which, server);
}

}  // namespace stackpipe
