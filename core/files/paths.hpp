#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace stackpipe {

/// Returns the files that a path, a glob or a folder names, sorted. An existing file with `*`, `?` or `[` in
/// its name wins over the glob. A folder gives its regular files at any depth, except hidden ones; its pipes,
/// devices and links to folders go to `passed_over`. Throws a RunError if a glob or a folder has no files.
std::vector<std::string> find_inputs(const std::string& pattern, std::vector<std::string>& passed_over);

void require_readable(const std::string& input);

/// Throws a UsageError for a URL, which as a path would name a folder such as `http:`.
void require_local_path(const std::string& path);

/// Expands a glob, which may match nothing. Unlike `find_inputs`, this does not list the files of folders.
std::vector<std::string> matching_paths(const std::string& pattern);

/// Returns the absolute path with all links followed, even a last one whose target does not exist yet.
std::string resolve_path(const std::string& path);

/// Returns the nearest existing folder above an absolute path.
std::string nearest_existing_folder(const std::string& path);

/// Whether `path` is `-`, or a name for standard output such as /dev/stdout.
bool is_standard_output(const std::string& path);

/// An open file, as /dev/fd/3 or /proc/PID/fd/3 names one. It may have no other name.
struct Descriptor {
  int number;
  bool is_ours;
};

/// Returns the descriptor that `path` names after following links, if any. It need not be open.
std::optional<Descriptor> descriptor_named_by(const std::string& path);

/// Whether something other than a regular file is there: a pipe, a device, a folder.
bool is_special_file(const std::string& path);

enum class Stream { input, output };

/// Returns a key that is equal for all paths to one file, even one that does not exist yet. `-` is the file
/// behind `stream`. The key is empty for devices such as /dev/null, which may be shared.
std::string file_identity(const std::string& path, Stream stream);

/// Returns an empty text if the variable is not set.
inline std::string environment_value(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  return value != nullptr ? value : "";
}

}  // namespace stackpipe
