#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/component/options.hpp"
#include "symbolizer/binary.hpp"
#include "symbolizer/elf_file.hpp"

namespace stackpipe {

/// The files that describe one module of a profiled process.
struct ModuleFiles {
  std::unique_ptr<ElfFile> program;  ///< The file that was loaded, or null if it was not found.
  std::unique_ptr<ElfFile> debug;    ///< Its separate debug file, or null.
  std::unique_ptr<ElfFile> package;  ///< The `.dwp` file with its split DWARF data, or null.
  std::string build_id;              ///< The build id that was looked for, or else that of the file found.
  bool is_outside = false;           ///< There is a file, but a confined run may not read it.
  bool was_requested = false;        ///< The debuginfod servers were asked for whatever was missing.
  bool shares_path = false;          ///< See `Binary::shares_path`.
  std::string refusal;  ///< Why a file of its name was not used, if there was one. Safe to print.

  [[nodiscard]] bool is_found() const { return program || debug; }
  [[nodiscard]] bool is_refused() const { return !is_found() && (shares_path || !refusal.empty()); }

  /// The address in the ELF file of the byte that was mapped from `file_offset`, by a mapping that starts at
  /// `mapping_offset` in the file.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t file_offset,
                                                        std::uint64_t mapping_offset) const;
};

/// Finds modules and their debug files in these places, in this order: the symbol path, the recorded path,
/// perf's cache, the system's debug folder, debuginfod's cache and, under --debuginfod, its servers. Any
/// thread may use it.
class FileSearch {
 public:
  /// The symbol path has folders, which may hold files by name, by build id or under their whole paths, and
  /// single files. Throws a UsageError for an entry that matches nothing.
  explicit FileSearch(const Options& options);

  /// Takes only files that are known to be the binary that ran, or to describe it.
  [[nodiscard]] ModuleFiles find(const Binary& binary) const;

  /// Whether the symbol path is empty.
  [[nodiscard]] bool is_empty() const { return folders_.empty() && files_.empty(); }
  [[nodiscard]] const std::vector<std::string>& folders() const { return folders_; }
  /// Where `path` would be on the symbol path.
  [[nodiscard]] std::vector<std::string> in_folders(const std::string& path) const;

  /// The files on the symbol path that `in_folders` would give for any path that matches a glob.
  [[nodiscard]] std::vector<std::string> matching(const std::string& pattern) const;

  /// Where perf's build-id cache, or a copy of one in the user's folders, would keep the file `name`.
  [[nodiscard]] std::vector<std::string> in_caches(const std::string& build_id,
                                                   const std::string& name) const;

  /// Check each path with this before opening it, because a recording may name any path.
  [[nodiscard]] bool may_read(const std::string& path) const { return permissions_.allows(path); }

 private:
  void add_to_symbol_path(const std::string& path);
  [[nodiscard]] bool holds_several_builds(const std::vector<std::string>& paths) const;
  [[nodiscard]] std::vector<std::string> candidates_for(const Binary& binary, ModuleFiles& found) const;
  [[nodiscard]] std::vector<std::string> debug_files_by_id(const std::string& build_id) const;
  [[nodiscard]] std::unique_ptr<ElfFile> open(const std::string& path) const {
    return may_read(path) ? ElfFile::open(path) : nullptr;
  }
  [[nodiscard]] std::unique_ptr<ElfFile> find_debug_file(const ElfFile& program) const;
  [[nodiscard]] std::unique_ptr<ElfFile> find_package(const Binary& binary, const ModuleFiles& found) const;

  Permissions permissions_;
  std::vector<std::string> folders_;
  std::vector<std::string> files_;
  std::vector<std::string> caches_;  ///< The folders on the symbol path that may be copies of perf's cache.
};

/// The option `symbol_path`, which a FileSearch reads.
OptionSpec symbol_path_option();

}  // namespace stackpipe
