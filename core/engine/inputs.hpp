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
  std::uint64_t fingerprint = 0;            ///< See `file_fingerprint`.
  /// Which run of the program it is part of, from 1. 0 for a piece that is a partial result, whose runs are
  /// numbered already.
  std::uint64_t run = 0;
  bool is_found = false;         ///< In a folder or by a pattern, and not named by itself.
  bool is_piece = false;         ///< It comes from a list of pieces.
  bool must_be_profile = false;  ///< It lies where the pipeline file that names it may read nothing else.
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
