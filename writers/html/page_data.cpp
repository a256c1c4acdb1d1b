#include "writers/html/page_data.hpp"

#include <fmt/core.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <utility>

#include "core/io/binary.hpp"
#include "core/io/compression.hpp"
#include "core/text/escape.hpp"
#include "writers/flamegraph/palette.hpp"
#include "writers/flamegraph/short_name.hpp"

namespace stackpipe::html {
namespace {

std::string in_base64(std::string_view bytes) {
  using namespace boost::archive::iterators;
  using Digits = base64_from_binary<transform_width<std::string_view::const_iterator, 6, 8>>;
  return std::string(Digits(bytes.begin()), Digits(bytes.end()));
}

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

Json id_json(std::int64_t id) { return id == unknown_id ? Json::null() : Json(std::to_string(id)); }

/// These columns need the samples' order or weights, so the script cannot recompute them for a selection.
bool is_for_whole_profile(const top::Column& column) {
  return !column.heading.empty() && (column.key.ends_with("_ci95") || column.key.starts_with("calls") ||
                                     column.key == "per_call" || column.key == "significant");
}

}  // namespace

PageData::PageData(const WriterContext& context, FunctionNames& names)
    : context_(context),
      profile_(context.profile),
      sources_(context.options),
      tree_(profile_, names, context.options.text("root")),
      rows_(profile_, context.options.flag("timeline")),
      keys_with_many_values_(keys_with_many_values(profile_.symbols)) {}

void PageData::add(const Sample& sample) {
  noise_.add(sample);
  const bool is_kept =
      !sample.is_gap && (sample.is_wait || !std::ranges::all_of(sample.values, &Value::is_zero));
  rows_.add(sample, is_kept ? std::optional(tree_.node_of(sample)) : std::nullopt,
            shown_labels(sample.labels));
}

/// Returns the index in `label_sets_` of the labels that the page keeps.
LabelsId PageData::shown_labels(LabelsId id) {
  std::optional<LabelsId>& known = shown_labels_[id];
  if (known) return *known;
  Labels labels = profile_.symbols.labels(id);
  std::erase_if(labels, [&](const auto& label) { return keys_with_many_values_.contains(label.first); });
  const auto [entry, is_new] = label_numbers_.try_emplace(labels, id_at<LabelsId>(label_sets_.size()));
  if (is_new) label_sets_.push_back(std::move(labels));
  return known.emplace(entry->second);
}

PageData::Context PageData::context_of(ThreadId thread, LabelsId labels) const {
  const ThreadText text = profile_.symbols.thread(thread);
  const Source& source = profile_.source_of(thread);
  // Threads of different inputs are kept apart only if they have a timeline.
  Context context{source.is_baseline,
                  rows_.has_time(source) ? source.name : "",
                  text.name,
                  text.pid,
                  text.tid,
                  {},
                  label_sets_[index_of(labels)]};
  for (std::size_t metric = 0; metric < profile_.metrics.size(); ++metric) {
    if (profile_.measures(source, metric)) context.metrics.push_back(metric);
  }
  return context;
}

/// Appends the rows to `columns` in time order, and returns their contexts.
Json PageData::write_rows(std::vector<Row> rows, const PageTree::Sorted& tree, std::string& columns) const {
  std::map<std::pair<ThreadId, LabelsId>, std::uint32_t> numbers;
  for (const Row& row : rows) numbers.try_emplace({row.thread, row.labels});
  std::vector<std::pair<Context, std::uint32_t*>> contexts;
  for (auto& [key, number] : numbers) contexts.emplace_back(context_of(key.first, key.second), &number);
  std::ranges::sort(contexts, {}, [](const auto& entry) { return entry.first.key(); });
  Json::Items described;
  std::map<std::string_view, std::size_t> inputs;
  for (std::size_t i = 0; i < contexts.size(); ++i) {
    const auto& [context, number] = contexts[i];
    if (i == 0 || contexts[i - 1].first.key() != context.key()) {
      described.push_back(
          Json::array({context.is_baseline, inputs.try_emplace(context.input, inputs.size()).first->second,
                       printable(context.thread), id_json(context.pid), id_json(context.tid),
                       Json::array_of(context.metrics, std::identity()),
                       Json::array_of(context.labels, [](const auto& label) {
                         return Json::array({printable(label.first), printable(label.second)});
                       })}));
    }
    *number = static_cast<std::uint32_t>(described.size() - 1);
  }

  // From here on, a row's ids are the page's own numbers.
  for (Row& row : rows) {
    row.thread = id_at<ThreadId>(numbers.at({row.thread, row.labels}));
    row.node = id_at<TreeNode>(tree.places[index_of(row.node)]);
    row.values.resize(profile_.metrics.size());
  }
  const auto key = [](const Row& row) {
    return std::tie(row.time, row.thread, row.kind, row.node, row.length);
  };
  std::ranges::sort(rows, [&](const Row& a, const Row& b) {
    return key(a) != key(b) ? key(a) < key(b) : std::tie(a.reach, a.values) < std::tie(b.reach, b.values);
  });
  // Merge the rows that the page cannot tell apart, so that it does not matter how the inputs were split.
  std::size_t kept = 0;
  for (Row& row : rows) {
    if (kept > 0 && row.kind == Row::Kind::slice && key(rows[kept - 1]) == key(row)) {
      rows[kept - 1].reach += row.reach;
      for (std::size_t i = 0; i < row.values.size(); ++i) rows[kept - 1].values[i] += row.values[i];
    } else {
      std::swap(rows[kept++], row);
    }
  }
  rows.resize(kept);

  Encoder out;
  out.put_number(rows.size());
  for (Time last = 0; const Row& row : rows)
    out.put_number(static_cast<std::uint64_t>(row.time - std::exchange(last, row.time)));
  for (const Row& row : rows) out.put_number(index_of(row.thread));
  for (const Row& row : rows) out.put_number(index_of(row.node));
  for (const Row& row : rows) out.put_number(index_of(row.kind));
  for (const Row& row : rows) out.put_number(static_cast<std::uint64_t>(row.length));
  for (const Row& row : rows) out.put_number(static_cast<std::uint64_t>(row.reach));
  for (std::size_t metric = 0; metric < profile_.metrics.size(); ++metric) {
    for (const Row& row : rows) out.put_wide(static_cast<Uint128>(row.values[metric].billionths() / billion));
    for (const Row& row : rows) out.put_wide(static_cast<Uint128>(row.values[metric].billionths() % billion));
  }
  columns += out.bytes();
  return Json::array(described);
}

Json PageData::metrics_json() const {
  Json::Items metrics;
  for (std::size_t i = 0; i < profile_.metrics.size(); ++i) {
    const std::string unit = profile_.unit_of(i);
    const auto has_time = [&](const Source& source) {
      return !profile_.measures(source, i) || rows_.has_time(source);
    };
    metrics.push_back(Json::object({{"name", printable(profile_.metrics[i].name)},
                                    {"unit", printable(unit)},
                                    {"nanoseconds", nanoseconds_in(unit).value_or(0)},
                                    {"bytes", bytes_in(unit).value_or(0)},
                                    {"hasTime", std::ranges::all_of(profile_.sources, has_time)}}));
  }
  return Json::array(metrics);
}

Json PageData::entries_json(const PageTree::Sorted& tree, const top::Ranking& ranking) {
  std::map<FunctionId, std::size_t> rows;
  for (const top::Function* function : ranking.rows) rows.emplace(function->id, rows.size());
  return Json::array_of(tree.entries, [&](const PageTree::Entry& entry) {
    const std::string name = printable(entry.name.name);
    Json::Items more;
    if (const auto row = entry.function ? rows.find(*entry.function) : rows.end(); row != rows.end()) {
      for (const top::Column& column : ranking.table.columns) {
        if (is_for_whole_profile(column)) more.emplace_back(column.cells[row->second].shown);
      }
    }
    const std::vector<std::string>& text = sources_.lines_of(entry.name.file);
    Json::Items source;
    for (const std::uint32_t line : lines_to_show(entry.lines, entry.name.line, text.size())) {
      if (line <= text.size()) source.push_back(Json::array({line, text[line - 1]}));
    }
    return Json::array({name, character_count(name) - character_count(flamegraph::short_name(name)),
                        entry.function ? flamegraph::palettes().front().colour_of({entry.name.name}) : "",
                        printable(entry.name.file), entry.name.line, Json::array(more), Json::array(source)});
  });
}

std::string PageData::finish(const top::Ranking& ranking, const Runs& runs) {
  const PageTree::Sorted tree = tree_.sorted();
  Encoder nodes;
  nodes.put_number(tree.depths.size());
  // A node is at most one level below the one before.
  for (std::uint32_t last = 0; const std::uint32_t depth : tree.depths)
    nodes.put_number(std::exchange(last, depth) + 1 - depth);
  for (const std::uint32_t number : tree.entry_numbers) nodes.put_number(number);
  for (const std::uint32_t line : tree.lines) nodes.put_number(line);
  std::string columns(nodes.bytes());
  const Json contexts = write_rows(rows_.finish(), tree, columns);

  Json::Items more_headings;
  for (const top::Column& column : ranking.table.columns) {
    if (is_for_whole_profile(column)) more_headings.emplace_back(column.heading);
  }
  std::vector<std::string_view> names;
  for (const PageTree::Entry& entry : tree.entries) names.push_back(entry.name.name);
  Encoder tables;
  tables.put_text(
      Json::object({{"metrics", metrics_json()},
                    {"metric", context_.metric},
                    {"compares", profile_.has_baseline()},
                    {"normalizes", runs.scales_baseline()},
                    {"compare", context_.options.text("compare")},
                    {"noise", noise_.to_json(names)},
                    {"runs", Json::array({runs.count(false), std::max<std::size_t>(1, runs.count(true))})},
                    {"minWidth", context_.options.number("min_width")},
                    {"sliceLength", rows_.slice_length()},
                    {"moreHeadings", Json::array(more_headings)},
                    {"entries", entries_json(tree, ranking)},
                    {"contexts", contexts}})
          .text());
  std::string packed;
  compressor_for(".gz")->write(std::string(tables.bytes()) + columns, true,
                               [&](std::string_view bytes) { packed += bytes; });
  return in_base64(packed);
}

std::vector<std::string> PageData::remarks() const {
  std::vector<std::string> texts;
  if (rows_.slice_length() > 0) {
    texts.push_back(
        fmt::format("The recording is long, so the page has its time in slices of {}. All totals are exact.",
                    format_duration(static_cast<double>(rows_.slice_length()))));
  }
  for (const std::string& key : keys_with_many_values_) {
    texts.push_back(fmt::format("The label {} has over {} values, so the page cannot select by it.",
                                in_quotes(key), WantedLabels::few_values));
  }
  return texts;
}

}  // namespace stackpipe::html
