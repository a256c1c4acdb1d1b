#pragma once

#include <map>

#include "core/config/pipeline.hpp"

namespace stackpipe {

struct PlannedInput {
  /// A stretch of a file's text, between two records.
  struct Range {
    std::uint64_t start;
    std::uint64_t end;  ///< UINT64_MAX for the last.
  };

  std::string path;
  std::size_t reader;                 ///< Which of the pipeline's.
  std::optional<std::uint64_t> size;  ///< Of a regular file.
  Labels labels{};                    ///< For each of its samples that lacks them.
  std::optional<Range> range{};
  std::optional<std::string_view> bytes{};  ///< If it is in memory, and no file.
};

/// Bytes that stand in for the files at these paths.
using MemoryInputs = std::map<std::string, std::string_view>;

std::optional<std::uint64_t> size_of_input(const std::string& path);

/// The files that the readers' paths, globs, templates and folders name. Throws a RunError for one that is
/// missing, unless its reader allows for unreadable ones.
std::vector<PlannedInput> list_inputs(const Pipeline& pipeline, const MemoryInputs& in_memory, Notes& notes);

/// The paths in a file, one a line or each before a NUL.
std::vector<std::string> read_input_list(const std::string& path);

}  // namespace stackpipe
