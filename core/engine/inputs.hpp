#pragma once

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
};

std::optional<std::uint64_t> size_of_input(const std::string& path);

/// The files that the readers' paths, globs, templates and folders name. Throws a RunError for one that is
/// missing, unless its reader allows for unreadable ones.
std::vector<PlannedInput> list_inputs(const Pipeline& pipeline, Notes& notes);

/// The paths in a file, one a line or each before a NUL.
std::vector<std::string> read_input_list(const std::string& path);

}  // namespace stackpipe
