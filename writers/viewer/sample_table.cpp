#include "writers/viewer/sample_table.hpp"

#include "core/text/strings.hpp"
#include "core/threads/ordered_workers.hpp"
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
void sort_and_merge(Rows& table, unsigned jobs) {
  const auto key = [](const Row& row) {
    return std::tie(row.time, row.context, row.kind, row.node, row.length);
  };
  const auto comes_before = [&](const Row& a, const Row& b) {
    if (a.time != b.time) return a.time < b.time;
    if (a.context != b.context) return a.context < b.context;
    if (key(a) != key(b)) return key(a) < key(b);
    return a.reach != b.reach ? a.reach < b.reach
                              : std::ranges::lexicographical_compare(table.values_of(a), table.values_of(b));
  };
  LargeVector<Row>& rows = table.rows;
  if (rows.empty()) return;
  const Time middle = rows[rows.size() / 2].time;
  const auto later =
      std::partition(rows.begin(), rows.end(), [&](const Row& row) { return row.time < middle; });
  run_both(
      jobs, [&] { std::sort(rows.begin(), later, comes_before); },
      [&] { std::sort(later, rows.end(), comes_before); });
  std::size_t kept = 0;
  for (const Row& row : rows) {
    if (kept > 0 && row.kind == Row::Kind::slice && key(rows[kept - 1]) == key(row)) {
      table.add_to(rows[kept - 1], table.values_of(row));
    } else {
      rows[kept++] = row;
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
  std::vector<std::uint32_t> numbers(rows_.contexts().size());
  std::map<Context, std::vector<std::uint32_t*>> contexts;
  for (std::uint32_t i = 0; i < numbers.size(); ++i) {
    const auto [thread, labels] = rows_.contexts()[i];
    const ThreadText text = profile_.symbols.thread(thread);
    const Source& source = profile_.source_of(thread);
    Context context{source.is_baseline,
                    rows_.has_time(source) ? inputs[index_of(text.source)] : "",
                    text.pid,
                    text.tid,
                    text.name,
                    {},
                    label_sets_[index_of(labels)]};
    for (std::size_t metric = 0; metric < profile_.metrics.size(); ++metric) {
      if (profile_.measures(source, metric)) context.metrics.push_back(metric);
    }
    contexts[std::move(context)].push_back(&numbers[i]);
  }
  for (const auto& [context, users] : contexts) {
    for (std::uint32_t* const number : users) *number = static_cast<std::uint32_t>(table.contexts.size());
    table.contexts.push_back(context);
  }
  for (Row& row : table.rows.rows) row.context = numbers[row.context];
}

SampleTable SampleTableBuilder::finish(unsigned jobs) {
  SampleTable table{tree_.sorted(), {}, rows_.finish(), rows_.slice_length()};
  number_contexts(table);
  for (Row& row : table.rows.rows) row.node = id_at<TreeNode>(table.tree.places[index_of(row.node)]);
  sort_and_merge(table.rows, jobs);
  for (std::size_t metric = 0; metric < profile_.metrics.size(); ++metric) {
    table.has_time.push_back(std::ranges::all_of(profile_.sources, [&](const Source& source) {
      return !profile_.measures(source, metric) || rows_.has_time(source);
    }));
  }
  return table;
}

}  // namespace stackpipe::viewer
