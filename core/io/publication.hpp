#pragma once

#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "core/io/file.hpp"

namespace stackpipe {

/// Gives names to files that have none: to all of them, or to none. All that can well fail is done by `add`,
/// and is undone unless `commit` follows. Ctrl-C and the like wait while it lives.
class Publication {
 public:
  Publication();
  Publication(const Publication&) = delete;
  Publication& operator=(const Publication&) = delete;
  ~Publication();

  /// Makes missing folders. A symbolic link is followed, and a replaced file keeps its permissions.
  void add(const File& unnamed, const std::string& path);
  void commit();

 private:
  void make_folder(const std::filesystem::path& folder, const std::string& path);

  sigset_t signals_before_{};
  std::vector<std::filesystem::path> made_;  ///< Folders and files, in the order of their making.
  std::vector<std::pair<std::string, std::string>> renames_;  ///< From and to.
};

/// Removes a file that was published at `path`, if there is one.
void discard_file(const std::string& path);

}  // namespace stackpipe
