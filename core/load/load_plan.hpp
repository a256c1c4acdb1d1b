#pragma once

#include "core/component/step.hpp"
#include "core/load/collection.hpp"
#include "core/store/resources.hpp"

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
  bool may_be_left_out = false;  ///< If it cannot be read, it is only counted toward `max_unreadable`.
  bool must_be_profile = false;  ///< It lies where the pipeline file that names it may read nothing else.
};

/// What `load` reads, and what it keeps of that.
struct LoadPlan {
  const Registry& registry;
  const std::vector<ReaderStep>& readers;
  const std::vector<PlannedInput>& inputs;
  Needs needs;
  Limits limits;
  Resources resources;
  std::vector<std::string> shown_metrics;  ///< See OpenRequest.
  bool strict = false;
  bool accepts_bare_input = false;  ///< The input is known to be a profile, so `auto` needs less evidence.
  bool stores_zero_samples = true;  ///< False if nothing would use a sample that has 0 of the default metric.
  bool checks_thresholds = true;    ///< False if the inputs are a part of a run, which is judged when merged.

  // Each of these may throw to refuse the input.
  std::function<void(const PlannedInput&, Head&)> check_start{};  ///< Before a reader opens it.
  std::function<void(const std::string& name, const Contents&, Collection&)> on_admitted{};

  ProgressSink on_progress{};  ///< It counts bytes of the input files.
};

}  // namespace stackpipe
