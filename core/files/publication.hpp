#pragma once

#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "core/files/file.hpp"

namespace stackpipe {

/// Links finished temporary files to their output paths, as a group. `add` does all that is likely to fail,
/// and is undone unless `commit` follows. Ctrl-C and similar signals are blocked while the object lives.
class Publication {
 public:
  /// With `owner_only`, nobody else can read the files, whatever stood at their paths before.
  enum class Access { usual, owner_only };
  explicit Publication(Access access = Access::usual);
  Publication(const Publication&) = delete;
  Publication& operator=(const Publication&) = delete;
  ~Publication();

  /// Makes missing folders. A symbolic link is followed, and a replaced file keeps its permissions.
  void add(const File& unnamed, const std::string& path);
  /// Marks the files that were added so far. See `mark_as_output`.
  void mark_as_outputs(const std::vector<std::uint64_t>& inputs) const;
  void commit();

 private:
  struct Entry {
    File file;
    std::string path;  ///< The current path: `target` if that was free, else a hidden name beside it.
    std::string target;
  };

  /// False if another run is using the name `staged`. `path` is for messages.
  bool stage(const File& unnamed, const std::string& staged, const std::string& target,
             const std::string& path);
  void make_folder(const std::filesystem::path& folder, const std::string& path);

  Access access_;
  sigset_t signals_before_{};
  std::vector<std::filesystem::path> folders_;  ///< The folders that `add` created, in order.
  std::vector<Entry> entries_;
  bool is_committed_ = false;
};

/// Removes a file that was published at `path`, if there is one.
void discard_file(const std::string& path);

}  // namespace stackpipe
