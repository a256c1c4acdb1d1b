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
  std::size_t reader;                 ///< An index into the pipeline's readers.
  std::optional<std::uint64_t> size;  ///< Set only for a regular file.
  Labels labels{};                    ///< Added to each sample that lacks them.
  std::optional<Range> range{};
  std::optional<std::string_view> bytes{};  ///< The content, if the input is in memory and not a file.
  std::uint64_t fingerprint = 0;            ///< See `file_fingerprint`.
  /// The run of the profiled program that the input belongs to, from 1. It is 0 for a piece that is a partial
  /// result, whose runs are numbered already.
  std::uint64_t run = 0;
  bool is_found = false;         ///< The file was found in a folder or by a glob, not named directly.
  bool is_piece = false;         ///< The input comes from a list of pieces.
  bool may_be_left_out = false;  ///< A failure to read the input only counts toward `max_unreadable`.
  bool must_be_profile = false;  ///< The pipeline file may read this path only if it holds a profile.
};

/// What `load_inputs` reads, and which parts of it are kept.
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
  bool merges_threads = false;      ///< One thread may stand for all that have its name and source.
  bool checks_thresholds = true;    ///< False if the inputs are a part of a run, which is judged when merged.

  // Each of these may throw to refuse the input.
  std::function<void(const PlannedInput&, Head&)> check_start{};  ///< Called before a reader opens it.
  std::function<void(const std::string& name, const Contents&, Collection&)> on_admitted{};

  ProgressSink on_progress{};  ///< Progress is counted in bytes of the input files.
  std::shared_ptr<InputCache> cache = std::make_shared<InputCache>();
};

/// Reads a plan's inputs into `collection`, starting at its position. `on_pause`, if given, is called
/// whenever the collection is in a state from which reading could resume.
void load_inputs(const LoadPlan& plan, Collection& collection, const std::function<void()>& on_pause = {});

/// Joins the metrics that measure the same thing, and adds the totals to the report. No checkpoint may be
/// saved after it.
void finish_loading(const LoadPlan& plan, Collection& collection);

}  // namespace stackpipe
