#pragma once

#include <map>

#include "core/load/load.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Bytes that stand in for the files at these paths.
using MemoryInputs = std::map<std::string, std::string_view>;

/// Whether `max_unreadable` covers a file. It never covers a partial result, which may hold many inputs.
bool may_be_left_out(const std::string& path, const Options& reader);

std::optional<std::uint64_t> size_of_input(const std::string& path);

/// The files that the readers' paths, globs, templates and folders name. Throws a RunError for one that is
/// missing, unless its reader allows for unreadable ones.
std::vector<PlannedInput> list_inputs(const Pipeline& pipeline, const MemoryInputs& in_memory, Notes& notes);

/// Reads a list of paths, which are separated by line ends or by NULs.
std::vector<std::string> read_input_list(const std::string& path);

}  // namespace stackpipe
