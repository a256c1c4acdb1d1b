// Identifies files, and records which ones stackpipe wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/files/file.hpp"

namespace stackpipe {

/// Returns a hash that identifies an unchanged regular file under any path, also on other machines that mount
/// it. A copy has a different hash, and the hash reveals no path. Returns 0 for anything but a regular file.
std::uint64_t file_fingerprint(const std::string& path);

/// Records in an extended attribute that stackpipe wrote this file from the inputs with these fingerprints.
/// The content is not changed. Does nothing on a file system without extended attributes.
void mark_as_output(const File& file, const std::vector<std::uint64_t>& inputs);

/// Returns the fingerprints of some or all of an output's inputs, or nothing if the file is not marked or has
/// changed since.
std::optional<std::vector<std::uint64_t>> read_output_mark(const std::string& path);

/// Whether the file system of an existing file can hold the mark.
bool can_be_marked(const std::string& path);

}  // namespace stackpipe
