#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stackpipe {

/// The files that a path, a glob or a folder names, sorted. A file whose own name holds `*`, `?` or `[` wins
/// over the pattern. Of a folder, it is all regular files at any depth that are not hidden. Throws a RunError
/// for a glob or a folder without any. `passed_over` gains the folders' links to folders, pipes and devices.
std::vector<std::string> find_inputs(const std::string& pattern, std::vector<std::string>& passed_over);

void require_readable(const std::string& input);

/// Throws a UsageError for a URL, which as a path would name a folder such as `http:`.
void require_local_path(const std::string& path);

/// Folders stay as they are, and a glob may match none.
std::vector<std::string> matching_paths(const std::string& pattern);

/// An absolute path with links followed, the last one too where its target does not exist yet.
std::string resolve_path(const std::string& path);

/// The folder of an absolute path, or the nearest above it that exists.
std::string nearest_existing_folder(const std::string& path);

/// `-`, or a path such as /dev/stdout that stands for it.
bool is_standard_output(const std::string& path);

/// An open file, as /dev/fd/3 or /proc/PID/fd/3 names one. It may have no other name.
struct Descriptor {
  int number;
  bool is_ours;
};

/// Follows links. The descriptor need not be open.
std::optional<Descriptor> descriptor_named_by(const std::string& path);

/// Whether something other than a regular file is there: a pipe, a device, a folder.
bool is_special_file(const std::string& path);

enum class Stream { input, output };

/// A text that is equal for two paths that lead to one file, whether or not it exists yet. `-` is the file
/// behind `stream`. Empty for devices such as /dev/null, which any number may share.
std::string file_identity(const std::string& path, Stream stream);

}  // namespace stackpipe
