#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/component/options.hpp"
#include "symbolizer/elf_file.hpp"

namespace stackpipe {

/// The files that describe one module of a profiled process.
struct ModuleFiles {
  std::unique_ptr<ElfFile> program;  ///< As it was loaded. Null if it was not found.
  std::unique_ptr<ElfFile> debug;    ///< Its separate debug file, or null.
  bool is_outside = false;           ///< There is a file, but a confined run may not read it.
  std::string other_build;           ///< The path of a file that was refused for its build id, if any.

  [[nodiscard]] bool is_found() const { return program || debug; }
  [[nodiscard]] bool is_only_other_build() const { return !is_found() && !other_build.empty(); }

  /// The address in the ELF file of the byte that was mapped from `file_offset`, by a mapping that starts at
  /// `mapping_offset` in the file.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t file_offset,
                                                        std::uint64_t mapping_offset) const;
};

/// Finds modules and their debug files on this machine. It never uses the network.
class FileSearch {
 public:
  /// `folders` come before this machine's own places. Each may hold files by name, by build id, or under
  /// their whole paths. Throws a UsageError if one is no folder.
  explicit FileSearch(const Options& options);

  /// With a `build_id`, only files that have it are taken.
  [[nodiscard]] ModuleFiles find(const std::string& path, const std::string& build_id) const;

  /// The first of `candidates` with the build id, or one that is stored by that id.
  [[nodiscard]] ModuleFiles find_among(std::vector<std::string> candidates,
                                       const std::string& build_id) const;

  /// Where `path` would be in each of the user's folders.
  [[nodiscard]] std::vector<std::string> in_folders(const std::string& path) const;

  /// Where perf's build-id cache, or a copy of one in the user's folders, would keep the file `name`.
  [[nodiscard]] std::vector<std::string> in_caches(const std::string& build_id,
                                                   const std::string& name) const;

  /// A recording may name any path, so each is to be asked about before it is opened.
  [[nodiscard]] bool may_read(const std::string& path) const { return permissions_.allows(path); }

 private:
  [[nodiscard]] std::vector<std::string> debug_files_by_id(const std::string& build_id) const;
  [[nodiscard]] std::unique_ptr<ElfFile> find_debug_file(const ElfFile& program) const;

  Permissions permissions_;
  std::vector<std::string> folders_;
  std::vector<std::string> caches_;
};

/// The option `symbol_path`, which a FileSearch reads.
OptionSpec symbol_path_option();

}  // namespace stackpipe
