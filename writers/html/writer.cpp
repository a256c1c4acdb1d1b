#include <fmt/format.h>

#include "core/component/version.hpp"
#include "core/text/escape.hpp"
#include "core/text/json.hpp"
#include "writers/builtin.hpp"
#include "writers/html/thinned_timeline.hpp"
#include "writers/top/report.hpp"

namespace stackpipe::html {
namespace {

constexpr std::string_view page =
#include "writers/html/page.html.inc"
    ;
constexpr std::string_view style_sheet =
#include "writers/html/page.css.inc"
    ;
constexpr std::string_view table_script =
#include "writers/html/table.js.inc"
    ;
constexpr std::string_view timeline_script =
#include "writers/html/timeline.js.inc"
    ;

/// Another writer's options: ours where it has them too, and `fixed`.
Options options_for(const WriterType& type, const Options& ours,
                    const std::map<std::string, std::string>& fixed) {
  std::vector<std::string> unused;
  Options options = ours.adapted_to(type.about.options, unused);
  for (const auto& [name, value] : fixed) options.set(name, {value}, "html");
  return options;
}

WriterContext with(const WriterContext& context, const Options& options, Output& out) {
  return {options, context.profile, context.metric, out, context.notes, context.pipeline_hash};
}

std::string list_items(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) items += "<li>" + xml_text(text) + "</li>\n";
  return items;
}

/// Inside a script element, `<` could start its end or a comment. In JSON it stands only in strings.
std::string script_data(const std::string& json) { return replaced(json, "<", "\\u003c"); }

/// As table.js takes it.
std::string table_json(const top::Table& table) {
  const std::map<std::string, std::string> more{
      {"total_before", "total before"}, {"total", "total after"}, {"total_change", "total change"}};
  Json::Items columns;
  for (const top::Column& column : table.columns) {
    const std::string heading =
        column.heading.empty() && more.contains(column.key) ? more.at(column.key) : column.heading;
    if (heading.empty()) continue;
    Json::Items cells;
    Json::Items values;
    for (const top::Cell& cell : column.cells) {
      cells.emplace_back(printable(cell.shown));
      if (!cell.exact.empty() && !cell.exact.starts_with('[')) values.push_back(Json::verbatim(cell.exact));
    }
    columns.push_back(Json::object({{"heading", heading},
                                    {"isName", column.is_name},
                                    {"cells", Json::array(cells)},
                                    {"values", Json::array(values)}}));
  }
  return Json::array(columns, {.after_comma = "\n"}).text();
}

class HtmlWriter final : public Writer {
 public:
  explicit HtmlWriter(const WriterContext& context)
      : context_(context),
        graph_out_([this](std::string_view bytes) { graph_ += bytes; }),
        graph_options_(
            options_for(flamegraph_writer(), context.options,
                        {{"title", context.profile.has_baseline() ? "What changed" : "Flame graph"},
                         {"layout", "icicle"},
                         {"min_width", context.options.text("min_width")}})),
        graph_writer_(flamegraph_writer().make(with(context, graph_options_, graph_out_))),
        totals_(context.profile, context.metric, false) {
    const bool has_time = std::ranges::all_of(context.profile.sources, [](const Source& source) {
      return source.is_baseline || source.timing == Timing::clock ||
             (source.timing == Timing::sequence && source.period_origin == PeriodOrigin::stated);
    });
    if (has_time && context.options.flag("timeline")) timeline_.emplace(context.profile, context.metric);
  }

  void write(const Sample& sample) override {
    graph_writer_->write(sample);
    totals_.add(sample);
    if (timeline_ && !context_.profile.source_of(sample.thread).is_baseline) timeline_->add(sample);
  }

  void finish() override {
    graph_writer_->finish();
    graph_out_.finish();
    const Options table_options = options_for(top_writer(), context_.options, {{"limit", "0"}});
    const top::Table table = top::make_table(totals_, with(context_, table_options, context_.out));
    const Account account = context_.account();
    std::vector<std::string> summary{table.title + (table.title.ends_with('.') ? "" : ".")};
    summary.insert(summary.end(), table.advice.begin(), table.advice.end());
    const std::map<std::string_view, std::string> parts{
        {"title", xml_text(context_.options.text("title"))},
        {"stamp", fmt::format("stackpipe {}, pipeline hash {}", program_version(), context_.pipeline_hash)},
        {"style", std::string(style_sheet)},
        {"summary", list_items(summary)},
        {"alert",
         account.losses.empty()
             ? ""
             : R"(<p class="alert">Some input was skipped, or may mislead: see <a href="#account">what was read</a>.</p>)"},
        {"graph", graph_.substr(graph_.find("<svg"))},
        {"table", script_data(table_json(table))},
        {"timeline", timeline_ ? script_data(timeline_->finish()) : "null"},
        {"steps", list_items(account.steps)},
        {"losses", account.losses.empty() ? "<li>Nothing was skipped.</li>\n" : list_items(account.losses)},
        {"scripts", std::string(table_script) + std::string(timeline_script)}};
    // In one pass, so that a user's text is never taken for a blank to fill.
    for (std::string_view rest = page; !rest.empty();) {
      context_.out << take_until(rest, '`');
      if (!rest.empty()) context_.out << parts.at(take_until(rest, '`'));
    }
  }

 private:
  WriterContext context_;
  std::string graph_;
  Output graph_out_;
  Options graph_options_;
  std::unique_ptr<Writer> graph_writer_;
  top::FunctionTotals totals_;
  std::optional<ThinnedTimeline> timeline_;
};

}  // namespace
}  // namespace stackpipe::html

stackpipe::WriterType stackpipe::html_writer() {
  return {
      .about =
          {.name = "html",
           .summary =
               "One page with a summary, the flame graph, a timeline and a table, for a ticket or a CI run",
           .example = "html: {path: out/report.html, title: Checkout CPU}",
           .options =
               {{.name = "title", .default_value = "Profile", .help = "The heading.", .shapes_result = false},
                {.name = "min_width",
                 .type = OptionType::number,
                 .default_value = "0.3",
                 .help = "Frames narrower than so many pixels are drawn together. Less makes a larger and "
                         "slower page.",
                 .most = 1'000'000},
                {.name = "timeline",
                 .type = OptionType::flag,
                 .default_value = "true",
                 .help = "Without one, samples need no sorting, and the run can be shared out."},
                root_option(),
                normalize_option()}},
      .endings = {".html", ".htm"},
      .needs =
          [](const Options& options) {
            return Needs{.order = options.flag("timeline") ? Order::per_thread : Order::any,
                         .compares = true,
                         .baseline = options.flag("normalize"),
                         .squares = true};
          },
      .make = [](const WriterContext& context) { return std::make_unique<html::HtmlWriter>(context); },
      .advice_without_order = "set timeline: false"};
}
