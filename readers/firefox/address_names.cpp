#include "readers/firefox/address_names.hpp"

#include <optional>

#include "core/text/strings.hpp"

namespace stackpipe::firefox {
namespace {

/// A Breakpad id is the first 16 bytes of a build id as a GUID, whose first three fields are little-endian.
Binary binary_of(const Library& library) {
  Binary binary{.path = library.path, .build_id = to_lower(library.code_id)};
  // The kernel and the vdso have no path of their own.
  if (!library.debug_path.empty() && library.debug_path != library.path)
    binary.other_paths = {library.debug_path};
  const std::string id = to_lower(library.breakpad_id);
  binary.is_start_of_id = binary.build_id.empty() && id.size() >= 32 && id.find_first_not_of('0') != npos;
  if (!binary.is_start_of_id) return binary;
  for (const std::size_t byte : {3, 2, 1, 0, 5, 4, 7, 6}) binary.build_id += id.substr(2 * byte, 2);
  binary.build_id += id.substr(16, 16);
  return binary;
}

/// Returns the ELF address that the profile's addresses are relative to.
std::optional<std::uint64_t> base_of(const ModuleFiles& files) {
  if (!files.is_found()) return std::nullopt;
  const auto& segments = (files.program ? files.program : files.debug)->loaded_segments();
  return segments.empty() ? std::nullopt : std::optional(segments.front().p_vaddr);
}

}  // namespace

AddressNames::AddressNames(const OpenRequest& request)
    : symbols_(request.symbols),
      notes_(request.notes),
      symbolizer_(request.options,
                  {.inlined_calls = request.options.flag("inline"), .lines = request.needs.lines},
                  request.symbols),
      symbol_file_(request.name, symbolizer_.search(), request.limits),
      keeps_addresses_(request.needs.keeps_addresses()) {}

void AddressNames::ask(std::int64_t library, std::int64_t address, CodeKind kind, std::uint64_t uses) {
  Site& site = sites_[library][address];
  site.kind = kind;
  site.uses += uses;
}

void AddressNames::look_up(const Document& document) {
  const bool is_elf = !contains(to_lower(document.system), "mac") && !contains(document.system, "Windows");
  for (auto& [library, sites] : sites_) {
    name_sites(document.libraries[static_cast<std::size_t>(library)], sites, is_elf);
    symbolizer_.close_modules();
  }
  symbolizer_.report(notes_, "frames");
}

void AddressNames::name_sites(const Library& library, Sites& sites, bool is_elf) {
  const Binary binary = binary_of(library);
  const std::string placeholder = library.path.empty() ? "[unknown]" : placeholder_name(library.path, 0);
  for (auto& [offset, site] : sites) {
    FrameText frame{.name = placeholder, .module = library.path, .kind = site.kind};
    symbolizer_.intern(
        symbol_file_.frames_at(library, static_cast<std::uint64_t>(offset), symbolizer_.detail()), frame,
        site.frames);
    if (!site.frames.empty()) {
      symbolizer_.count_named(site.uses);
    } else if (!is_elf) {
      symbolizer_.count_unnamed(library.path,
                                "only ELF files are read; record with samply's --unstable-presymbolicate, or "
                                "open the profile with 'samply load' and download it",
                                site.uses);
    } else {
      const ModuleFiles& files = symbolizer_.module_of(binary).files();
      const std::optional<std::uint64_t> base = base_of(files);
      const Location place{.address = base.value_or(0) + static_cast<std::uint64_t>(offset),
                           .build_id = files.build_id};
      site.frames = symbolizer_.frames_at(binary, place, frame, site.uses);
      // Without the file, the ELF address is unknown, and a later lookup could give wrong names.
      frame.unsymbolized = site.frames.empty() && keeps_addresses_ && base;
      if (frame.unsymbolized) frame.location = symbols_.intern(place);
    }
    if (site.frames.empty()) site.frames.push_back(symbols_.intern(frame));
  }
}

}  // namespace stackpipe::firefox
