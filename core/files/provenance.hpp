// Which file is which, and which files stackpipe wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/files/file.hpp"

namespace stackpipe {

/// Equal for all paths to one regular file for as long as it is unchanged, also on other machines that mount
/// it. A copy has another. It tells nothing of the path. 0 for anything but a regular file.
std::uint64_t file_fingerprint(const std::string& path);

/// Notes in an extended attribute that stackpipe wrote this file, and from the files with these fingerprints.
/// Its bytes stay as they are. Nothing happens where the file system has no such attributes.
void mark_as_output(const File& file, const std::vector<std::uint64_t>& inputs);

/// The fingerprints of some or all of an output's inputs. Nothing for a file that is not marked, or has
/// changed since.
std::optional<std::vector<std::uint64_t>> read_output_mark(const std::string& path);

/// Whether the file system of an existing file can hold the mark.
bool can_be_marked(const std::string& path);

}  // namespace stackpipe
