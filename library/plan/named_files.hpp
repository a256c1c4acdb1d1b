// Finds and compares the files that a run names.
#pragma once

#include <string>
#include <vector>

namespace stackpipe {

/// Returns the files that a path, a glob or a folder names, sorted. An existing file with `*`, `?` or `[` in
/// its name wins over the glob. A folder gives its regular files at any depth, except hidden ones; its pipes,
/// devices and links to folders go to `passed_over`. Throws a RunError if a glob or a folder has no files.
std::vector<std::string> find_inputs(const std::string& pattern, std::vector<std::string>& passed_over);

void require_readable(const std::string& input);

enum class Stream { input, output };

/// Returns a key that is equal for all paths to one file, even one that does not exist yet. `-` is the file
/// behind `stream`. The key is empty for devices such as /dev/null, which may be shared.
std::string file_identity(const std::string& path, Stream stream);

}  // namespace stackpipe
