#include "writers/viewer/sample_table.hpp"

#include "core/text/strings.hpp"
#include "writers/shared/input_names.hpp"

namespace stackpipe::viewer {
namespace {

std::set<std::string> keys_with_many_values(const Symbols& symbols) {
  std::map<std::string, std::set<std::string>> values;
  for (std::size_t i = 1; symbols.has(id_at<LabelsId>(i)); ++i) {
    for (auto& [key, value] : symbols.labels(id_at<LabelsId>(i))) {
      if (values[key].size() <= WantedLabels::few_values) values[key].insert(std::move(value));
    }
  }
  std::set<std::string> keys;
  for (const auto& [key, seen] : values) {
    if (seen.size() > WantedLabels::few_values) keys.insert(key);
  }
  return keys;
}

/// Merges the rows that a script cannot tell apart, so that it does not matter how the inputs were split.
void sort_and_merge(std::vector<Row>& rows) {
  const auto key = [](const Row& row) {
    return std::tie(row.time, row.thread, row.kind, row.node, row.length);
  };
  std::ranges::sort(rows, [&](const Row& a, const Row& b) {
    return key(a) != key(b) ? key(a) < key(b) : std::tie(a.reach, a.values) < std::tie(b.reach, b.values);
  });
  std::size_t kept = 0;
  for (Row& row : rows) {
    if (kept > 0 && row.kind == Row::Kind::slice && key(rows[kept - 1]) == key(row)) {
      for (std::size_t i = 0; i < row.values.size(); ++i) rows[kept - 1].values[i] += row.values[i];
    } else {
      std::swap(rows[kept++], row);
    }
  }
  rows.resize(kept);
}

}  // namespace

SampleTableBuilder::SampleTableBuilder(const ProfileTables& profile, PageTree::Settings tree, Axis axis)
    : profile_(profile),
      tree_(profile, std::move(tree)),
      rows_(profile, axis),
      left_out_labels_(keys_with_many_values(profile.symbols)) {}

void SampleTableBuilder::add(const Sample& sample) {
  const bool is_kept =
      !sample.is_gap && (sample.is_wait || !std::ranges::all_of(sample.values, &Value::is_zero));
  rows_.add(sample, is_kept ? std::optional(tree_.node_of(sample)) : std::nullopt,
            shown_labels(sample.labels));
}

/// Returns the index in `label_sets_` of the labels that are kept.
LabelsId SampleTableBuilder::shown_labels(LabelsId id) {
  std::optional<LabelsId>& known = shown_labels_[id];
  if (known) return *known;
  Labels labels = profile_.symbols.labels(id);
  std::erase_if(labels, [&](const auto& label) { return left_out_labels_.contains(label.first); });
  const auto [entry, is_new] = label_numbers_.try_emplace(labels, id_at<LabelsId>(label_sets_.size()));
  if (is_new) label_sets_.push_back(std::move(labels));
  return known.emplace(entry->second);
}

void SampleTableBuilder::number_contexts(SampleTable& table) const {
  const std::vector<std::string> inputs = short_input_names(profile_.sources);
  std::map<std::pair<ThreadId, LabelsId>, ThreadId> numbers;
  for (const Row& row : table.rows) numbers.try_emplace({row.thread, row.labels});
  std::map<Context, std::vector<ThreadId*>> contexts;
  for (auto& [key, number] : numbers) {
    const ThreadText text = profile_.symbols.thread(key.first);
    const Source& source = profile_.source_of(key.first);
    Context context{source.is_baseline,
                    rows_.has_time(source) ? inputs[index_of(text.source)] : "",
                    text.pid,
                    text.tid,
                    text.name,
                    {},
                    label_sets_[index_of(key.second)]};
    for (std::size_t metric = 0; metric < profile_.metrics.size(); ++metric) {
      if (profile_.measures(source, metric)) context.metrics.push_back(metric);
    }
    contexts[std::move(context)].push_back(&number);
  }
  for (const auto& [context, users] : contexts) {
    for (ThreadId* const number : users) *number = id_at<ThreadId>(table.contexts.size());
    table.contexts.push_back(context);
  }
  for (Row& row : table.rows) row.thread = numbers.at({row.thread, row.labels});
}

SampleTable SampleTableBuilder::finish() {
  SampleTable table{tree_.sorted(), {}, rows_.finish(), rows_.slice_length()};
  number_contexts(table);
  for (Row& row : table.rows) {
    row.node = id_at<TreeNode>(table.tree.places[index_of(row.node)]);
    row.values.resize(profile_.metrics.size());
  }
  sort_and_merge(table.rows);
  for (std::size_t metric = 0; metric < profile_.metrics.size(); ++metric) {
    table.has_time.push_back(std::ranges::all_of(profile_.sources, [&](const Source& source) {
      return !profile_.measures(source, metric) || rows_.has_time(source);
    }));
  }
  return table;
}

}  // namespace stackpipe::viewer
