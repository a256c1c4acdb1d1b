#include "core/io/compression.hpp"
#include "writers/builtin.hpp"
#include "writers/comparison/runs.hpp"
#include "writers/top/report.hpp"

namespace stackpipe::top {
namespace {

std::string format_in(const Options& options) {
  if (options.is_given("format")) return options.text("format");
  const std::string path = to_lower(without_compression_ending(options.text("path")));
  if (path.ends_with(".csv")) return "csv";
  if (path.ends_with(".md")) return "markdown";
  return path.ends_with(".json") ? "json" : "table";
}

FunctionTotals::Settings settings_in(const Options& options) {
  FunctionTotals::Settings settings{
      granularity_in(options), options.flag("by_thread"), {}, options.text("by")};
  for (const char* name : {"peek", "list"}) {
    if (options.is_given(name)) settings.detailed.emplace(options.text(name));
  }
  return settings;
}

void check(const Options& options) {
  check_comparison(options);
  for (const char* name : {"peek", "list", "by_thread"}) {
    if (options.is_given("by") && options.is_given(name))
      options.reject(fmt::format("give by or {}, not both", name), "by");
  }
  if (options.flag("shares") && !options.is_given("by")) options.reject("shares needs by", "shares");
  if (options.is_given("peek") && options.is_given("list"))
    options.reject("give peek or list, not both", "list");
  if (options.is_given("list") && granularity_in(options) != Granularity::function)
    options.reject("list shows the lines of each function, and so takes no granularity", "list");
  for (const char* name : {"peek", "list"}) {
    if (options.is_given(name) && format_in(options) == "csv")
      options.reject(std::string(name) + " gives lists within rows, which CSV cannot hold; use json", name);
  }
}

class TopWriter final : public Writer {
 public:
  explicit TopWriter(const WriterContext& context)
      : context_(context), totals_(context, settings_in(context.options)), sources_(context.options, "list") {
    if (context.options.is_given("list") && context.profile.has_baseline())
      context.options.reject("list cannot compare, as lines move between versions", "list");
    if (context.options.is_given("by") && context.profile.has_baseline())
      context.options.reject(
          "by shows one profile, and takes no baseline; give both as inputs, with a label that tells them "
          "apart",
          "by");
    if (!context.profile.calls_metric()) check_sort(totals_, context_);
  }

  void write(const Sample& sample) override { totals_.add(sample); }

  void finish() override {
    auto [table, rows] = rank_functions(totals_, context_);
    const Options& options = context_.options;
    if (totals_.has_details()) add_details(rows, table);
    const std::string format = format_in(options);
    const std::size_t width =
        options.is_given("width") ? options.integer("width") : context_.out.terminal_columns();
    if (totals_.breakdown() != nullptr) add_groups(rows, totals_, context_, format, width, table);
    if (format == "csv") return write_csv(table, context_.out);
    if (format == "markdown") return write_markdown(table, context_.out);
    if (format == "json") return write_json(table, context_.out);
    write_text(table, width, context_.out);
  }

 private:
  void add_details(const std::vector<const Function*>& rows, Table& table) {
    const char* const option = context_.options.is_given("peek") ? "peek" : "list";
    const std::string& pattern = context_.options.text(option);
    const auto matches = static_cast<std::size_t>(
        std::ranges::count_if(totals_.functions(), [](const Function& f) { return f.details() != nullptr; }));
    if (matches == 0)
      context_.notes.warn(fmt::format("{}: no function matches {}", option, in_quotes(pattern)));
    if (matches > rows.size())
      table.advice.push_back(
          fmt::format("{} match; a higher limit shows the rest.", count_of(matches, "function")));
    const Runs::Weights weights = totals_.runs().weights();
    const CellFormat format(context_.profile.unit_of(context_.metric), weights.of_now(totals_.whole().value));
    if (context_.options.is_given("list")) return add_listings(rows, sources_, format, table);
    add_neighbours(rows, totals_, format,
                   context_.profile.has_baseline() ? std::optional(weights) : std::nullopt, table);
  }

  WriterContext context_;
  FunctionTotals totals_;
  SourceFiles sources_;
};

}  // namespace
}  // namespace stackpipe::top

stackpipe::WriterType stackpipe::top_writer() {
  return {
      .about =
          {.name = "top",
           .summary = "A table of the functions that cost most, or that changed most against a baseline",
           .example = "top: {path: out/top.md, limit: 10, sort: total}",
           .options =
               {{.name = "limit",
                 .type = OptionType::integer,
                 .default_value = "20",
                 .help = "How many functions to list; 0 for all."},
                {.name = "sort",
                 .type = OptionType::choice,
                 .default_value = "self",
                 .help = "Sort by self cost, by total cost, or by total cost per call.",
                 .choices = {"self", "total", "per_call"}},
                {.name = "format",
                 .type = OptionType::choice,
                 .help = "By default the path's ending decides, else it is a table.",
                 .choices = {"table", "csv", "markdown", "json"}},
                {.name = "by_thread",
                 .type = OptionType::flag,
                 .default_value = "false",
                 .help = "List each thread's functions apart."},
                {.name = "by",
                 .help = "A label, input or thread. Each of its values gets a column, and functions are "
                         "matched by name."},
                {.name = "shares",
                 .type = OptionType::flag,
                 .default_value = "false",
                 .help = "With by, give each cost as a share of its column."},
                {.name = "width",
                 .type = OptionType::integer,
                 .help = "The columns that a table must fit, in place of the terminal's.",
                 .least = 30,
                 .most = 10'000},
                compare_option(),
                normalize_option(),
                granularity_option(),
                {.name = "peek",
                 .type = OptionType::pattern,
                 .help = "List only the functions that match, each with its callers and callees."},
                {.name = "list",
                 .type = OptionType::pattern,
                 .help = "List only the functions that match, each with its cost by line."},
                source_path_option(
                    "The folders in which list looks for source files. By default, the working directory.")},
           .check = top::check},
      .endings = {".csv", ".md"},
      .needs =
          [](const Options& options) {
            Needs needs = needs_to_compare(options);
            needs.add({.order = Order::calls, .squares = true, .lines = true});
            if (options.is_given("by")) needs.add(Grouping::needs(options.text("by")));
            return needs;
          },
      .make = [](const WriterContext& context) { return std::make_unique<top::TopWriter>(context); }};
}
