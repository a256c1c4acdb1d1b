#include "symbolizer/file_search.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <boost/property_tree/ini_parser.hpp>
#include <cstdlib>
#include <filesystem>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

constexpr const char* system_debug_folder = "/usr/lib/debug";

std::string environment_value(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  return value != nullptr ? value : "";
}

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
    // A debug file has lost its segments' offsets, but code is mapped from the page where its segment starts.
    constexpr std::uint64_t page = 4096;
    if (!program && (segment.p_flags & PF_X) != 0)
      return file_offset - mapping_offset + segment.p_vaddr / page * page;
  }
  return std::nullopt;
}

FileSearch::FileSearch(const Options& options) : permissions_(options.permissions()) {
  for (const std::string& folder : options.list("symbol_path")) {
    if (folder.empty()) continue;
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
      options.reject(fmt::format("there is no folder {}", in_quotes(folder)), "symbol_path");
    folders_.push_back(folder);
    append(caches_, {folder, folder + "/.debug"});
  }
  if (!permissions_.is_confined()) caches_.push_back(perf_cache_folder());
}

std::vector<std::string> FileSearch::in_folders(const std::string& path) const {
  std::vector<std::string> paths;
  for (const std::string& folder : folders_)
    append(paths, {folder + path, fmt::format("{}/{}", folder, base_name(path))});
  return paths;
}

std::vector<std::string> FileSearch::in_caches(const std::string& build_id, const std::string& name) const {
  std::vector<std::string> paths;
  if (!is_build_id(build_id)) return paths;
  // Older versions of perf have the file itself in place of a folder.
  for (const std::string& cache : caches_)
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
  return paths;
}

ModuleFiles FileSearch::find(const std::string& path, const std::string& build_id) const {
  std::vector<std::string> candidates = in_folders(path.starts_with('/') ? path : '/' + path);
  candidates.push_back(path);
  append(candidates, in_folders(path + ".debug"));
  return find_among(std::move(candidates), build_id);
}

ModuleFiles FileSearch::find_among(std::vector<std::string> candidates, const std::string& build_id) const {
  append(candidates, in_caches(build_id, "elf"));
  append(candidates, debug_files_by_id(build_id));
  ModuleFiles found;
  for (const std::string& path : candidates) {
    if (found.program && (build_id.empty() || found.program->has_dwarf())) break;
    found.is_outside = found.is_outside || (!may_read(path) && ::access(path.c_str(), F_OK) == 0);
    std::unique_ptr<ElfFile> file = may_read(path) ? ElfFile::open(path) : nullptr;
    if (!file) continue;
    if (!build_id.empty() && file->build_id() != build_id) {
      if (found.other_build.empty()) found.other_build = path;
    } else if (!found.program && file->has_code()) {
      found.program = std::move(file);
    } else if (!found.debug && file->section(".symtab") != nullptr &&
               (file->has_dwarf() || !file->has_code())) {
      found.debug = std::move(file);
    }
  }
  // Without a recorded build id, nothing but the program's own tells whether a debug file belongs to it.
  if (found.program && !found.program->has_dwarf() && (!found.debug || build_id.empty()))
    found.debug = find_debug_file(*found.program);
  return found;
}

std::unique_ptr<ElfFile> FileSearch::find_debug_file(const ElfFile& program) const {
  const std::string build_id = program.build_id();
  std::vector<std::string> candidates = debug_files_by_id(build_id);
  GElf_Word checksum = 0;
  if (const char* const link = dwelf_elf_gnu_debuglink(program.handle(), &checksum)) {
    const std::string folder = std::filesystem::path(program.path()).parent_path();
    const std::string beside = fmt::format("{}/{}", folder, link);
    append(candidates, {beside, fmt::format("{}/.debug/{}", folder, link), system_debug_folder + beside});
    append(candidates, in_folders(system_debug_folder + beside));
  }
  append(candidates, in_folders(program.path() + ".debug"));
  for (const std::string& path : candidates) {
    std::unique_ptr<ElfFile> file = path != program.path() && may_read(path) ? ElfFile::open(path) : nullptr;
    if (file && file->section(".symtab") != nullptr &&
        (build_id.empty() ? has_checksum(*file, checksum) : file->build_id() == build_id))
      return file;
  }
  return nullptr;
}

OptionSpec symbol_path_option() {
  return {.name = "symbol_path",
          .type = OptionType::paths,
          .help =
              "Folders to search first for binaries and debug files: by name, by build id, or as the root of "
              "the recorded machine.",
          .shapes_result = false};
}

}  // namespace stackpipe
