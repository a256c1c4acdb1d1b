#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/component/batch.hpp"
#include "core/component/component.hpp"
#include "core/component/writer.hpp"
#include "core/model/metric.hpp"
#include "core/model/origin.hpp"

namespace stackpipe {

/// What a run read, passed over, changed and wrote.
struct Report {
  struct Input {
    std::string name;
    std::string format;
    Value samples{};
    std::uint64_t records = 0;
    std::uint64_t lines = 0;  ///< The number of lines that are not blank.
    std::uint64_t skipped = 0;
    bool is_baseline = false;
    std::size_t reader = 0;
    std::uint64_t threads = 0;
    bool is_piece = false;                  ///< The row covers ranges of the file, and more may be added.
    std::set<std::uint64_t> thread_keys{};  ///< Kept only while more pieces may be added.
    /// For each offset, the number of ranges that start there minus those that end there. Zeros are omitted.
    std::map<std::uint64_t, std::int64_t> range_edges{};
    std::uint64_t fingerprint = 0;    ///< See `file_fingerprint`. 0 where it is not known.
    std::uint64_t run = 0;            ///< See `Source::run`.
    std::uint64_t skipped_prose = 0;  ///< The number of skipped lines that cannot have been records.
    bool is_cut = false;
    std::string partial{};  ///< The partial result that this input was read from, if any.
    Origin origin{};

    /// Whether no range of the file is missing or repeated.
    [[nodiscard]] bool is_whole() const;
  };

  struct Unreadable {
    std::string name;
    std::string cause;  ///< A message that names the file and is safe to print.
    std::size_t reader;
  };

  struct Skip {
    std::string input;
    std::uint64_t line;     ///< From 1, or with `is_offset` a byte offset.
    std::string complaint;  ///< Empty in a report that is `shareable`.
    bool is_offset = false;

    /// Returns the place and the complaint, safe to print.
    [[nodiscard]] std::string in_words() const;
  };

  struct Total {
    Metric metric;
    std::string unit;  ///< The word to print after an amount of the metric.
    Value value;
    Value in_baseline;  ///< Not part of `value`.
  };

  struct FilterEffect {
    std::string name;
    std::string id;
    std::string writer;  ///< The path of the filter's writer; empty if the filter applies to all.
    std::size_t metric = 0;
    Value value_in{};
    Value value_moved{};  ///< The value of the samples whose stack the filter changed.
    Value samples_changed{};
    Value value_dropped{};
    Value samples_dropped{};
    bool includes_baseline = false;
  };

  struct Output {
    std::string writer;
    std::string path;
    std::uint64_t bytes;
  };

  std::string pipeline_hash;
  std::vector<Input> inputs;
  std::vector<Unreadable> unreadable;
  std::vector<Skip> first_skipped;
  std::map<Tally, std::uint64_t> tallies;
  std::vector<Total> totals;  ///< One for each metric. The first is `samples`.
  std::size_t default_metric = 0;
  std::uint64_t resumed_at = 0;  ///< The bytes of input skipped by resuming from a checkpoint.
  std::vector<FilterEffect> filters;
  std::vector<Output> outputs;
  Notes notes;

  [[nodiscard]] std::uint64_t skipped() const;
  [[nodiscard]] std::uint64_t threads() const;

  /// Adds the row of an input that has been read. Pieces of one file become one row.
  void add_input(Input input);
  void add_tally(const Tally& tally, std::uint64_t count);
  /// Adds what an earlier run read. `partial` is the row of the file that holds its result.
  void absorb(const Report& earlier, const Input& partial);

  /// Says how the input was cut off or lost records, such as "app.txt is cut off". Empty if it is whole.
  [[nodiscard]] std::string damage() const;
};

/// How the original inputs were read, for an input that stands for others, as a partial result does.
struct History {
  Report report;
  WantedLabels labels = WantedLabels::all();  ///< The labels that were kept.
};

/// Returns a report that is fit to pass on: of the inputs it keeps only file names, counts and line numbers.
Report shareable(Report report);

/// Returns the id of the run `inner` of a partial result, which is itself the run `outer`.
std::uint64_t nested_run(std::uint64_t outer, std::uint64_t inner);

/// Returns "name:12", or "name at byte 4096".
std::string describe_place(const std::string& input, std::uint64_t line, bool is_offset);

/// Lists the first skipped lines, one to a line, each after `indent`.
std::string list_skipped(const Report& report, std::string_view indent);

std::string list_unreadable(const Report& report, std::string_view indent);

/// Returns the summary for standard error. With `quiet`, only what was lost and what may mislead.
std::string summarize(const Report& report, bool quiet);

/// Returns the `shareable` account for the writer to `path`. `own` are the notes of that writer and its
/// filters.
Account account_for(Report full, const std::string& path, const Notes& own);

std::string to_json(const Report& report);

}  // namespace stackpipe
