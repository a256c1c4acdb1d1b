#include <fmt/format.h>

#include <set>

#include "core/component/version.hpp"
#include "core/report/report.hpp"
#include "core/store/resources.hpp"
#include "core/text/escape.hpp"
#include "core/threads/ordered_workers.hpp"
#include "writers/builtin.hpp"
#include "writers/comparison/runs.hpp"
#include "writers/html/page_data.hpp"
#include "writers/shared/markup.hpp"
#include "writers/shared/stack_names.hpp"
#include "writers/top/report.hpp"

namespace stackpipe::html {
namespace {

constexpr std::string_view page =
#include "writers/html/page.html.inc"
    ;
constexpr std::string_view style_sheet =
#include "writers/html/page.css.inc"
    ;
constexpr std::string_view script =
#include "writers/html/script/main.js.inc"
    ;

std::string list_items(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) items += "<li>" + xml_text(text) + "</li>\n";
  return items;
}

/// "cpu.pb.gz", or "a.pb.gz and 3 more".
std::string inputs_in_words(const Report& report, bool of_baseline) {
  std::vector<std::string_view> names;
  for (const Report::Input& input : report.inputs) {
    if (input.is_baseline == of_baseline) names.push_back(base_name(input.name));
  }
  if (names.empty()) return {};
  return std::string(std::ranges::min(names)) +
         (names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
}

/// Returns the title as HTML. By default it is like "perf.data: cpu-clock of ledger, 2026-01-31", with the
/// program and the date if all inputs agree on them. `metric` is the HTML for the metric's name.
std::string title_with(const std::string& metric, const WriterContext& context) {
  if (context.options.is_given("title")) return xml_text(context.options.text("title"));
  const auto shared = [&](std::string Origin::*part, const std::string& before) {
    std::set<std::string> values;
    for (const Report::Input& input : context.reading->inputs) {
      if (!input.is_baseline) values.insert(input.origin.*part);
    }
    return values.size() == 1 && !values.begin()->empty() ? before + *values.begin() : "";
  };
  const std::string baseline = inputs_in_words(*context.reading, true);
  return xml_text(inputs_in_words(*context.reading, false) +
                  (baseline.empty() ? "" : " against " + baseline)) +
         ": " + metric + xml_text(shared(&Origin::program, " of ") + shared(&Origin::date, ", "));
}

class HtmlWriter final : public Writer {
 public:
  explicit HtmlWriter(const WriterContext& context)
      : context_(context), totals_(context, {}), data_(context_) {}

  void write(const Sample& sample) override {
    sums_->add(sample);
    data_.add(sample);
  }

  void finish() override {
    std::optional<top::Ranking> ranked;
    run_both(
        context_.jobs, [&] { ranked.emplace(rank_functions()); }, [&] { data_.pack_samples(); });
    const top::Ranking& ranking = ranked.value();
    const top::Table& table = ranking.table;
    const std::string data = data_.finish(ranking, totals_.runs());
    Account account = context_.account();
    for (const std::string& remark : data_.remarks()) {
      account.steps.push_back(remark);
      context_.notes.remark("html: " + remark);
    }
    std::vector<std::string> summary{table.title + (table.title.ends_with('.') ? "" : ".")};
    summary.insert(summary.end(), table.advice.begin(), table.advice.end());
    const std::string metric = xml_text(context_.profile.metrics[context_.metric].name);
    const std::map<std::string_view, std::string> parts{
        {"title", title_with(metric, context_)},
        {"heading", title_with("<span>" + metric + "</span>", context_)},
        {"stamp", fmt::format("stackpipe {}, pipeline hash {}", program_version(), context_.pipeline_hash)},
        {"style", std::string(style_sheet)},
        {"summary", list_items(summary)},
        {"alert",
         account.losses.empty()
             ? ""
             : R"(<p class="alert">Some input was skipped, or may mislead: see <a href="#account">what was read</a>.</p>)"},
        {"data", data},
        {"steps", list_items(account.steps)},
        {"losses", account.losses.empty() ? "<li>Nothing was skipped.</li>\n" : list_items(account.losses)},
        {"script", std::string(script)}};
    // The template is filled in one pass, so that a user's text is never mistaken for a placeholder.
    for (std::string_view rest = page; !rest.empty();) {
      context_.out << take_until(rest, '`');
      if (!rest.empty()) context_.out << parts.at(take_until(rest, '`'));
    }
  }

 private:
  top::Ranking rank_functions() {
    std::exchange(sums_, nullptr)->replay([&](const Sample& sum) {
      if (context_.profile.measures(context_.profile.source_of(sum.thread), context_.metric))
        totals_.add(sum);
      data_.add_sum(sum);
    });
    std::vector<std::string> unused;
    Options options = context_.options.adapted_to(top_writer().about.options, unused);
    options.set("limit", {"0"}, "html");
    return top::rank_functions(totals_,
                               {options, context_.profile, context_.metric, context_.out, context_.notes});
  }

  WriterContext context_;
  /// Walking each distinct stack once is far quicker than walking each sample's.
  std::unique_ptr<SampleStore> sums_ = Resources{.temp_dir = context_.temp_dir}.make_store(false);
  top::FunctionTotals totals_;
  PageData data_;
};

}  // namespace
}  // namespace stackpipe::html

stackpipe::WriterType stackpipe::html_writer() {
  return {
      .about = {.name = "html",
                .summary = "One page to explore a profile in: flame graphs, time ranges, callers and lines",
                .example = "html: {path: out/report.html, title: Checkout CPU}",
                .options =
                    {{.name = "title",
                      .help = "The heading. By default it has the input, the metric, and the program and the "
                              "date if they are known.",
                      .shapes_result = false},
                     {.name = "min_width",
                      .type = OptionType::number,
                      .default_value = "0.3",
                      .help =
                          "Frames narrower than so many pixels are drawn together, until a zoom widens them.",
                      .most = 1'000'000},
                     {.name = "timeline",
                      .type = OptionType::flag,
                      .default_value = "true",
                      .help = "Include a timeline. Without it, samples need no sorting, and the run can be "
                              "distributed."},
                     {.name = "embed_pipeline",
                      .type = OptionType::flag,
                      .default_value = "true",
                      .help = "Include the readers' options and the filters, for Copy as pipeline. Turn it "
                              "off if a filter names something secret.",
                      .shapes_result = false},
                     root_option(),
                     compare_option(),
                     normalize_option(),
                     source_path_option("Folders of source files. With it, the page holds the lines of each "
                                        "function that has a cost.")},
                .check = check_comparison},
      .endings = {".html", ".htm"},
      .needs =
          [](const Options& options) {
            Needs needs = needs_to_compare(options);
            needs.add({.order = options.flag("timeline") ? Order::per_thread : Order::calls,
                       .labels = {WantedLabels::Others::few_valued},
                       .metrics = true,
                       .squares = true,
                       .lines = true});
            return needs;
          },
      .make = [](const WriterContext& context) { return std::make_unique<html::HtmlWriter>(context); },
      .advice_without_order = "set timeline: false"};
}
