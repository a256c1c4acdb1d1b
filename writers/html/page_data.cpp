#include "writers/html/page_data.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "writers/flamegraph/palette.hpp"

namespace stackpipe::html {
namespace {

/// These columns need the samples' order or weights, so the script cannot recompute them for a selection.
bool is_for_whole_profile(const top::Column& column) {
  return !column.heading.empty() && (column.key.ends_with("_ci95") || column.key.starts_with("calls") ||
                                     column.key == "per_call" || column.key == "significant");
}

}  // namespace

PageData::PageData(const WriterContext& context)
    : context_(context),
      sources_(context.options),
      samples_(context.profile, {.root = context.options.text("root"), .has_lines = true},
               {.is_kept = context.options.flag("timeline")}) {}

Json PageData::recipe_json() const {
  const std::optional<Recipe> recipe =
      context_.options.flag("embed_pipeline") ? context_.recipe() : std::nullopt;
  if (!recipe) return Json::null();
  return Json::object({{"preamble", recipe->preamble},
                       {"readers", Json::array_of(recipe->readers, std::identity())},
                       {"baseline", Json::array_of(recipe->baseline, std::identity())},
                       {"filters", Json::array_of(recipe->filters, std::identity())}});
}

Json PageData::source_json(const viewer::PageTree::Entry& entry) {
  const std::vector<std::string>& text = sources_.lines_of(entry.name.file);
  Json::Items lines;
  for (const std::uint32_t line : lines_to_show(entry.lines, entry.name.line, text.size())) {
    if (line <= text.size()) lines.push_back(Json::array({line, text[line - 1]}));
  }
  return Json::array(lines);
}

void PageData::pack_samples() {
  table_ = samples_.finish(context_.jobs);
  packer_.emplace(table_);
}

std::string PageData::finish(const top::Ranking& ranking, const Runs& runs) {
  if (table_.slice_length > 0) {
    remarks_.push_back(
        fmt::format("The recording is long, so the page has its time in slices of {}. All totals are exact.",
                    format_duration(static_cast<double>(table_.slice_length))));
  }
  for (const std::string& key : samples_.left_out_labels()) {
    remarks_.push_back(fmt::format("The label {} has over {} values, so the page cannot select by it.",
                                   in_quotes(key), WantedLabels::few_values));
  }

  const bool goes_by_name = compares_versions(context_);
  const auto function_of = [&](const viewer::PageTree::Entry& entry) {
    return goes_by_name ? FunctionName{entry.name.name} : entry.name;
  };
  std::vector<const top::Column*> columns;
  for (const top::Column& column : ranking.table.columns) {
    if (is_for_whole_profile(column)) columns.push_back(&column);
  }
  std::map<FunctionName, std::size_t> rows;
  for (const top::Function* function : ranking.rows) rows.emplace(function->name, rows.size());
  const auto looks_of = [&](const viewer::PageTree::Entry& entry) {
    Json::Items cells;
    if (const auto row = rows.find(function_of(entry)); row != rows.end()) {
      for (const top::Column* column : columns) cells.emplace_back(column->cells[row->second].shown);
    }
    return viewer::EntryLooks{flamegraph::palettes().front().colour_of({entry.name.name}),
                              Json::array({Json::array(cells), source_json(entry)})};
  };
  std::vector<FunctionName> functions;
  std::ranges::transform(table_.tree.entries, std::back_inserter(functions), function_of);
  return packer_.value().finish(
      context_, looks_of,
      {{"compares", context_.profile.has_baseline()},
       {"goesByName", goes_by_name},
       {"normalizes", runs.scales_baseline()},
       {"compare", context_.options.text("compare")},
       {"root", context_.options.text("root")},
       {"noise", noise_.to_json(functions)},
       {"runs", Json::array({runs.count(false), std::max<std::size_t>(1, runs.count(true))})},
       {"minWidth", context_.options.number("min_width")},
       {"moreHeadings", Json::array_of(columns, [](const top::Column* column) { return column->heading; })},
       {"recipe", recipe_json()}});
}

}  // namespace stackpipe::html
