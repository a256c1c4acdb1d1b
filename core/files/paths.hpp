#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace stackpipe {

/// Throws a UsageError for a URL, which as a path would name a folder such as `http:`.
void require_local_path(const std::string& path);

/// Expands a glob, which may match nothing. It does not list the files of folders.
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

/// Returns an empty text if the variable is not set.
inline std::string environment_value(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  return value != nullptr ? value : "";
}

}  // namespace stackpipe
