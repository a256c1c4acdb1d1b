#pragma once

#include <map>
#include <set>

#include "core/component/writer.hpp"
#include "writers/html/noise_bands.hpp"
#include "writers/html/sample_rows.hpp"
#include "writers/shared/source_files.hpp"
#include "writers/top/report.hpp"

namespace stackpipe::html {

/// Collects the data for the page's script.
class PageData {
 public:
  PageData(const WriterContext& context, FunctionNames& names);

  void add(const Sample& sample);

  /// Returns the data, gzipped and in base 64, for `script/profile.js`. `ranking` must list every function.
  std::string finish(const top::Ranking& ranking, const Runs& runs);

  /// Sentences that say what the page leaves out. Call this after `finish`.
  [[nodiscard]] std::vector<std::string> remarks() const;

 private:
  /// What the rows of one thread with one set of labels have in common.
  struct Context {
    bool is_baseline;
    std::string input;
    std::string_view thread;
    std::int64_t pid;
    std::int64_t tid;
    std::vector<std::size_t> metrics;  ///< The metrics that the samples count toward.
    Labels labels;

    [[nodiscard]] auto key() const { return std::tie(is_baseline, input, thread, pid, tid, metrics, labels); }
  };

  LabelsId shown_labels(LabelsId id);
  [[nodiscard]] Context context_of(ThreadId thread, LabelsId labels) const;
  Json write_rows(std::vector<Row> rows, const PageTree::Sorted& tree, std::string& columns) const;
  [[nodiscard]] Json metrics_json() const;
  Json entries_json(const PageTree::Sorted& tree, const top::Ranking& ranking);

  const WriterContext& context_;
  const ProfileTables& profile_;
  SourceFiles sources_;
  PageTree tree_;
  SampleRows rows_;
  NoiseBands noise_{context_};
  std::set<std::string> keys_with_many_values_;
  std::map<Labels, LabelsId> label_numbers_;
  std::vector<Labels> label_sets_;
  IdMap<LabelsId, std::optional<LabelsId>> shown_labels_;
};

}  // namespace stackpipe::html
