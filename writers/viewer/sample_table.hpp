#pragma once

#include <map>
#include <set>

#include "core/component/writer.hpp"
#include "writers/viewer/sample_rows.hpp"

namespace stackpipe::viewer {

/// What the rows of one thread with one set of labels have in common.
struct Context {
  bool is_baseline;
  std::string input;  ///< Empty if it is the only input, or if it has no timeline.
  std::int64_t pid;
  std::int64_t tid;
  std::string_view thread;
  std::vector<std::size_t> metrics;  ///< The metrics that the samples count toward.
  Labels labels;

  friend auto operator<=>(const Context&, const Context&) = default;
};

/// The samples that the HTML page or a flame chart holds for its script, in an order that does not depend on
/// how the work was split between threads.
struct SampleTable {
  PageTree::Sorted tree;
  std::vector<Context> contexts;
  Rows rows;  ///< In time order. A row's `context` is an index in `contexts`, and its `node` a place in
              ///< `tree`.
  Time slice_length = 0;         ///< 0 if every sample has its own time.
  std::vector<bool> has_time{};  ///< For each metric.
};

class SampleTableBuilder {
 public:
  SampleTableBuilder(const ProfileTables& profile, PageTree::Settings tree, Axis axis);

  void add(const Sample& sample);
  SampleTable finish(unsigned jobs);

  /// The labels that are left out because they have too many values.
  [[nodiscard]] const std::set<std::string>& left_out_labels() const { return left_out_labels_; }

 private:
  LabelsId shown_labels(LabelsId id);
  void number_contexts(SampleTable& table) const;

  const ProfileTables& profile_;
  PageTree tree_;
  SampleRows rows_;
  std::set<std::string> left_out_labels_;
  std::map<Labels, LabelsId> label_numbers_;
  std::vector<Labels> label_sets_;
  IdMap<LabelsId, std::optional<LabelsId>> shown_labels_;
};

}  // namespace stackpipe::viewer
