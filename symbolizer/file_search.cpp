#include "symbolizer/file_search.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <boost/property_tree/ini_parser.hpp>
#include <filesystem>
#include <iterator>
#include <set>

#include "core/files/paths.hpp"
#include "core/text/escape.hpp"
#include "core/text/hash.hpp"
#include "core/text/strings.hpp"
#include "symbolizer/debuginfod.hpp"

namespace stackpipe {
namespace {

constexpr const char* system_debug_folder = "/usr/lib/debug";

/// Where `perf record` keeps copies of the binaries that it has seen.
std::string perf_cache_folder() {
  if (std::string folder = environment_value("PERF_BUILDID_DIR"); !folder.empty()) return folder;
  const std::string home = environment_value("HOME");
  boost::property_tree::ptree settings;
  try {
    boost::property_tree::read_ini(home + "/.perfconfig", settings);
  } catch (const boost::property_tree::ini_parser_error&) {
    // Most users have no such file.
  }
  return settings.get("buildid.dir", home + "/.debug");
}

std::string build_id_path(const std::string& folder, const std::string& build_id) {
  return fmt::format("{}/.build-id/{}/{}", folder, build_id.substr(0, 2), build_id.substr(2));
}

bool is_build_id(const std::string& text) { return text.size() > 2 && is_hex(text); }

void append(std::vector<std::string>& paths, const std::vector<std::string>& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

bool has_id(const ElfFile& file, const std::string& build_id, bool is_start) {
  std::string own = file.build_id();
  if (is_start && !own.empty()) own.resize(build_id.size(), '0');
  return own == build_id;
}

/// Takes a file that belongs to the module, if it adds anything.
void take_file(std::unique_ptr<ElfFile> file, ModuleFiles& found) {
  if (!found.program && file->has_code()) {
    found.program = std::move(file);
  } else if (!found.debug && file->section(".symtab") != nullptr &&
             (file->has_dwarf() || !file->has_code())) {
    found.debug = std::move(file);
  }
}

void fetch_missing_files(ModuleFiles& found) {
  found.was_requested = true;
  const auto fetch = [&](debuginfod::Artifact artifact) {
    std::unique_ptr<ElfFile> file = ElfFile::open(debuginfod::fetch(found.build_id, artifact));
    if (file && file->build_id() == found.build_id) take_file(std::move(file), found);
  };
  if (!found.debug && !(found.program && found.program->has_dwarf())) fetch(debuginfod::Artifact::debuginfo);
  // A debug file has neither the unwind table nor the PLT.
  if (!found.program) fetch(debuginfod::Artifact::executable);
}

bool has_same_layout(const ElfFile& one, const ElfFile& other) {
  const auto range_of = [](const GElf_Phdr& segment) { return std::pair(segment.p_vaddr, segment.p_memsz); };
  return std::ranges::equal(one.loaded_segments(), other.loaded_segments(), {}, range_of, range_of);
}

bool has_checksum(const ElfFile& file, GElf_Word checksum) {
  std::size_t size = 0;
  const char* const bytes = elf_rawfile(file.handle(), &size);
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size) == checksum;
}

}  // namespace

std::optional<std::uint64_t> ModuleFiles::address_of(std::uint64_t file_offset,
                                                     std::uint64_t mapping_offset) const {
  if (!is_found()) return std::nullopt;
  const ElfFile& file = program ? *program : *debug;
  // A kernel module's code starts at its mapping.
  if (file.header().e_type == ET_REL) return file_offset - mapping_offset;
  for (const GElf_Phdr& segment : file.loaded_segments()) {
    if (program && file_offset - segment.p_offset < segment.p_filesz)
      return file_offset - segment.p_offset + segment.p_vaddr;
    if (program || (segment.p_flags & PF_X) == 0) continue;
    // A debug file has lost its segments' offsets. But the mapping starts less than a page before the
    // segment, whose offset and address are equal modulo its alignment, which is a multiple of the page size.
    const std::uint64_t lead =
        (segment.p_vaddr - mapping_offset) % std::max<std::uint64_t>(segment.p_align, 1);
    return file_offset - mapping_offset - lead + segment.p_vaddr;
  }
  return std::nullopt;
}

FileSearch::FileSearch(const Options& options) : permissions_(options.permissions()) {
  const auto matches_of = [](const std::string& pattern) {
    std::vector<std::string> paths = matching_paths(pattern);
    std::erase_if(paths, [](const std::string& path) { return ::access(path.c_str(), F_OK) != 0; });
    return paths;
  };
  for (const std::string& pattern : permissions_.symbol_paths()) {
    const std::vector<std::string> paths = matches_of(pattern);
    if (paths.empty()) throw UsageError("--symbol-path: there is no folder or file " + in_quotes(pattern));
    for (const std::string& path : paths) {
      permissions_.require(path, "--symbol-path");
      add_to_symbol_path(path);
    }
  }
  const std::string& pipeline_folder = options.file_folder_of("symbol_path");
  for (const std::string& pattern : options.list("symbol_path")) {
    if (pattern.empty()) continue;
    const std::vector<std::string> paths = matches_of(pattern);
    if (paths.empty()) options.reject("there is no folder or file " + in_quotes(pattern), "symbol_path");
    for (const std::string& path : paths) {
      if (!pipeline_folder.empty() && path != pattern)
        permissions_.require_pipeline_read(path, pipeline_folder, options.place_of("symbol_path"));
      add_to_symbol_path(path);
    }
  }
  if (permissions_.allows_symbol_servers()) debuginfod::require_client();
}

void FileSearch::add_to_symbol_path(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) return files_.push_back(path);
  folders_.push_back(path);
  append(caches_, {path, path + "/.debug"});
}

std::vector<std::string> FileSearch::in_folders(const std::string& path) const {
  std::vector<std::string> paths;
  std::ranges::copy_if(files_, std::back_inserter(paths),
                       [&](const std::string& file) { return base_name(file) == base_name(path); });
  for (const std::string& folder : folders_)
    append(paths, {folder + (path.starts_with('/') ? "" : "/") + path,
                   fmt::format("{}/{}", folder, base_name(path))});
  return paths;
}

std::vector<std::string> FileSearch::matching(const std::string& pattern) const {
  std::vector<std::string> paths = files_;
  for (const std::string& folder : folders_) {
    for (const std::string& place :
         {folder, folder + std::filesystem::path(pattern).parent_path().string()}) {
      std::error_code ignored;
      for (const auto& entry : std::filesystem::directory_iterator(place, ignored))
        paths.push_back(entry.path());
    }
  }
  const std::string name(base_name(pattern));
  std::erase_if(paths, [&](const std::string& path) {
    return ::fnmatch(name.c_str(), std::string(base_name(path)).c_str(), 0) != 0 || !may_read(path);
  });
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> FileSearch::in_caches(const std::string& build_id, const std::string& name) const {
  std::vector<std::string> paths;
  if (!is_build_id(build_id)) return paths;
  std::vector<std::string> caches = caches_;
  if (!permissions_.is_confined()) caches.push_back(perf_cache_folder());
  // Older versions of perf have the file itself in place of a folder.
  for (const std::string& cache : caches)
    append(paths, {build_id_path(cache, build_id) + '/' + name, build_id_path(cache, build_id)});
  return paths;
}

std::vector<std::string> FileSearch::debug_files_by_id(const std::string& build_id) const {
  std::vector<std::string> paths;
  if (!is_build_id(build_id)) return paths;
  for (const std::string& folder : folders_) {
    append(paths, {build_id_path(folder, build_id) + ".debug",
                   build_id_path(folder + system_debug_folder, build_id) + ".debug"});
  }
  paths.push_back(build_id_path(system_debug_folder, build_id) + ".debug");
  append(paths, in_caches(build_id, "debug"));
  append(paths, debuginfod::cached_paths(build_id, debuginfod::Artifact::debuginfo));
  append(paths, files_);
  return paths;
}

bool FileSearch::holds_several_builds(const std::vector<std::string>& paths) const {
  std::set<std::pair<std::string, std::size_t>> builds;
  for (const std::string& path : paths) {
    const std::unique_ptr<ElfFile> file = open(path);
    if (file && file->has_code()) builds.emplace(file->build_id(), hash_text(file->content_of(".text")));
  }
  return builds.size() > 1;
}

std::vector<std::string> FileSearch::candidates_for(const Binary& binary, ModuleFiles& found) const {
  std::vector<std::string> own_paths = binary.other_paths;
  if (!binary.path.empty()) own_paths.insert(own_paths.begin(), binary.path);
  std::vector<std::string> candidates;
  for (const std::string& path : own_paths) append(candidates, in_folders(path));
  if (binary.shares_path)
    std::erase_if(candidates, [&](const std::string& path) {
      return !may_read(path) || !doubt_about(binary, path).empty();
    });

  if (binary.build_id.empty() && holds_several_builds(candidates)) {
    candidates.clear();
    found.refusal =
        "the recording has no build id for it, and the symbol path has several builds of that name";
  }
  for (const std::string& path : own_paths) {
    if (::access(path.c_str(), F_OK) != 0) continue;
    found.is_outside = found.is_outside || !may_read(path);
    const std::string_view doubt =
        !binary.build_id.empty() || !may_read(path) ? "" : doubt_about(binary, path);
    if (!doubt.empty()) {
      if (found.refusal.empty())
        found.refusal =
            fmt::format("the recording has no build id for it, and the file here is not used, as {}", doubt);
    } else {
      // A file on the symbol path may only have the same name, so the very file that ran comes first.
      candidates.insert(
          binary.build_id.empty() && binary.inode.number != 0 ? candidates.begin() : candidates.end(), path);
    }
  }
  if (binary.shares_path) {
    found.shares_path = true;
    return candidates;
  }
  append(candidates, in_folders(binary.path + ".debug"));
  for (const char* name : {"elf", "vdso"}) append(candidates, in_caches(binary.build_id, name));
  append(candidates, debug_files_by_id(binary.build_id));
  if (is_build_id(binary.build_id))
    append(candidates, debuginfod::cached_paths(binary.build_id, debuginfod::Artifact::executable));
  return candidates;
}

ModuleFiles FileSearch::find(const Binary& binary) const {
  ModuleFiles found;
  found.build_id = binary.build_id;
  bool is_start_of_id = binary.is_start_of_id;
  for (const std::string& path : candidates_for(binary, found)) {
    // Without any build id, nothing but a debug link shows that a second file belongs to the first.
    if (found.is_found() &&
        (found.build_id.empty() || (found.program && (found.debug || found.program->has_dwarf()))))
      break;
    std::unique_ptr<ElfFile> file = open(path);
    if (!file) continue;
    if (found.build_id.empty() || has_id(*file, found.build_id, is_start_of_id)) {
      found.build_id = file->build_id();
      is_start_of_id = false;
      take_file(std::move(file), found);
    } else if (found.refusal.empty() && base_name(path) == base_name(binary.path)) {
      found.refusal = printable(path) + " is another build";
    }
  }
  if (found.program && !found.program->has_dwarf() && !found.debug)
    found.debug = find_debug_file(*found.program);
  if (permissions_.allows_symbol_servers() && is_build_id(found.build_id) && !is_start_of_id)
    fetch_missing_files(found);
  found.package = find_package(binary, found);
  return found;
}

/// Each unit in a package has an id, so a package of another build adds nothing.
std::unique_ptr<ElfFile> FileSearch::find_package(const Binary& binary, const ModuleFiles& found) const {
  if (!found.is_found()) return nullptr;
  std::vector<std::string> candidates = in_folders(binary.path + ".dwp");
  for (const ElfFile* file : {found.program.get(), found.debug.get()}) {
    if (file != nullptr) candidates.push_back(file->path() + ".dwp");
  }
  for (const std::string& path : candidates) {
    if (std::unique_ptr<ElfFile> package = open(path)) return package;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> FileSearch::find_debug_file(const ElfFile& program) const {
  const std::string build_id = program.build_id();
  std::vector<std::string> candidates = debug_files_by_id(build_id);
  GElf_Word checksum = 0;
  const char* const link = dwelf_elf_gnu_debuglink(program.handle(), &checksum);
  if (link != nullptr) {
    const std::string folder = std::filesystem::path(program.path()).parent_path();
    const std::string beside = fmt::format("{}/{}", folder, link);
    append(candidates, {beside, fmt::format("{}/.debug/{}", folder, link), system_debug_folder + beside});
    append(candidates, in_folders(system_debug_folder + beside));
  }
  // With neither a build id nor a link, only a file of its name on the symbol path can be the debug file.
  if (build_id.empty() && link == nullptr) candidates = in_folders(program.path());
  append(candidates, in_folders(program.path() + ".debug"));
  const auto belongs = [&](const ElfFile& file) {
    if (!build_id.empty()) return file.build_id() == build_id;
    return link != nullptr ? has_checksum(file, checksum) : has_same_layout(file, program);
  };
  for (const std::string& path : candidates) {
    std::unique_ptr<ElfFile> file = path != program.path() ? open(path) : nullptr;
    if (file && file->section(".symtab") != nullptr && belongs(*file)) return file;
  }
  return nullptr;
}

OptionSpec symbol_path_option() {
  return {.name = "symbol_path",
          .type = OptionType::paths,
          .help =
              "Folders, files or globs to search first for binaries, debug files and maps. A folder may hold "
              "them by name, by build id, or as the root of the recorded machine.",
          .shapes_result = false};
}

}  // namespace stackpipe
