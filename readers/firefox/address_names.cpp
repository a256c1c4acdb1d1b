#include "readers/firefox/address_names.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "symbolizer/signatures.hpp"

namespace stackpipe::firefox {
namespace {

/// The first 16 bytes of a build id as a GUID, whose first three fields are little-endian, and an age of 0.
std::string breakpad_id_of(std::string build_id) {
  build_id.resize(32, '0');
  std::string id;
  for (const std::size_t byte : {3, 2, 1, 0, 5, 4, 7, 6}) id += build_id.substr(2 * byte, 2);
  return id + build_id.substr(16) + '0';
}

/// The address in the ELF file that the profile's addresses count from.
std::optional<std::uint64_t> base_of(const ModuleFiles& files) {
  if (!files.is_found()) return std::nullopt;
  const auto& segments = (files.program ? files.program : files.debug)->loaded_segments();
  return segments.empty() ? std::nullopt : std::optional(segments.front().p_vaddr);
}

}  // namespace

AddressNames::AddressNames(const OpenRequest& request)
    : symbols_(request.symbols),
      notes_(request.notes),
      search_(request.options),
      detail_{.inlined_calls = request.options.flag("inline"), .lines = request.needs.lines},
      keeps_addresses_(request.needs.addresses) {}

void AddressNames::ask(std::int64_t library, std::int64_t address, CodeKind kind, std::uint64_t uses) {
  Site& site = sites_[library][address];
  site.kind = kind;
  site.uses += uses;
  all_uses_ += uses;
}

void AddressNames::count_without_library(std::uint64_t uses) {
  uses_without_library_ += uses;
  all_uses_ += uses;
}

void AddressNames::look_up(const Document& document) {
  const bool has_other_binaries =
      contains(to_lower(document.system), "mac") || contains(document.system, "Windows");
  std::vector<MissingNames> missing{
      {"", uses_without_library_, "the profile does not say which file they are in"}};
  std::uint64_t unnamed = uses_without_library_;
  for (auto& [library, sites] : sites_) {
    missing.push_back(name_sites(document.libraries[static_cast<std::size_t>(library)], sites));
    unnamed += missing.back().frames;
    if (has_other_binaries)
      missing.back().advice =
          "only ELF files are read; open the profile with 'samply load', and download it with its names";
  }
  if (unnamed == 0) return;
  const std::string text = describe_missing_names(std::move(missing), all_uses_, "frames");
  // Nearly every recording has a few.
  unnamed > all_uses_ / 4 || has_other_build_ ? notes_.warn(text) : notes_.remark(text);
}

ModuleFiles AddressNames::find(const Library& library) const {
  const std::string build_id = to_lower(library.code_id);
  ModuleFiles files = search_.find(library.path, build_id);
  if (!files.is_found() && !build_id.empty()) {
    // The kernel and the vdso have no path of their own.
    std::vector<std::string> others = search_.in_caches(build_id, "vdso");
    others.push_back(library.debug_path);
    if (ModuleFiles other = search_.find_among(std::move(others), build_id); other.is_found()) return other;
  }
  if (!files.is_found() || !build_id.empty()) return files;
  const ElfFile& file = files.program ? *files.program : *files.debug;
  if (file.build_id().empty() || library.breakpad_id.empty()) {
    notes_.warn(fmt::format("the names in {} may be wrong: no build id shows that it is the recorded file",
                            printable(library.path)));
  } else if (breakpad_id_of(file.build_id()) != to_lower(library.breakpad_id)) {
    ModuleFiles refused;
    refused.other_build = file.path();
    return refused;
  }
  return files;
}

MissingNames AddressNames::name_sites(const Library& library, Sites& sites) {
  ModuleSymbols module(find(library), detail_);
  has_other_build_ = has_other_build_ || module.files().is_only_other_build();
  const std::optional<std::uint64_t> base = base_of(module.files());
  const std::string placeholder = library.path.empty() ? "[unknown]" : placeholder_name(library.path, 0);
  const std::string build_id = to_lower(library.code_id);
  MissingNames missing{library.path, 0, module.advice()};
  for (auto& [offset, site] : sites) {
    const std::uint64_t address = base.value_or(0) + static_cast<std::uint64_t>(offset);
    for (const SourceFrame& found : base ? module.frames_at(address) : std::vector<SourceFrame>{}) {
      site.frames.push_back(symbols_.intern(FrameText{.name = without_arguments(found.name),
                                                      .module = library.path,
                                                      .file = found.file,
                                                      .line = found.line,
                                                      .kind = site.kind,
                                                      .inlined = !site.frames.empty(),
                                                      .start_line = found.start_line}));
    }
    if (!site.frames.empty()) continue;
    missing.frames += site.uses;
    FrameText frame{.name = placeholder, .module = library.path, .kind = site.kind};
    // Without the file its own addresses are not known, and a later lookup could give the wrong names.
    if (keeps_addresses_ && base) {
      frame.unsymbolized = true;
      frame.location = symbols_.intern(Location{.address = address, .build_id = build_id});
    }
    site.frames.push_back(symbols_.intern(frame));
  }
  return missing;
}

}  // namespace stackpipe::firefox
