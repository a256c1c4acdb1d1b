#include "core/io/compression.hpp"
#include "writers/builtin.hpp"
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

class TopWriter final : public Writer {
 public:
  explicit TopWriter(const WriterContext& context)
      : context_(context), totals_(context.profile, context.metric, context.options.flag("by_thread")) {
    if (context.options.text("sort") == "per_call" && !context.profile.is_exact()) {
      context.options.reject("per_call needs a log of calls; samples do not tell how many calls there were",
                             "sort");
    }
  }

  void write(const Sample& sample) override { totals_.add(sample); }

  void finish() override {
    const Table table = make_table(totals_, context_);
    const Options& options = context_.options;
    const std::string format = format_in(options);
    if (format == "csv") return write_csv(table, context_.out);
    if (format == "markdown") return write_markdown(table, context_.out);
    if (format == "json") return write_json(table, context_.out);
    write_text(table, options.is_given("width") ? options.integer("width") : context_.out.terminal_columns(),
               context_.out);
  }

 private:
  WriterContext context_;
  FunctionTotals totals_;
};

}  // namespace
}  // namespace stackpipe::top

stackpipe::WriterType stackpipe::top_writer() {
  return {
      .about = {.name = "top",
                .summary = "A table of the functions that cost most, or that changed most against a baseline",
                .example = "top: {path: out/top.md, limit: 10, sort: total}",
                .options = {{.name = "limit",
                             .type = OptionType::integer,
                             .default_value = "20",
                             .help = "How many functions to list; 0 for all."},
                            {.name = "sort",
                             .type = OptionType::choice,
                             .default_value = "self",
                             .help = "By a function's own cost, with what it calls, or that for each call.",
                             .choices = {"self", "total", "per_call"}},
                            {.name = "format",
                             .type = OptionType::choice,
                             .help = "By default the path's ending decides, else it is a table.",
                             .choices = {"table", "csv", "markdown", "json"}},
                            {.name = "by_thread",
                             .type = OptionType::flag,
                             .default_value = "false",
                             .help = "List each thread's functions apart."},
                            {.name = "width",
                             .type = OptionType::integer,
                             .help = "The columns that a table must fit, in place of the terminal's.",
                             .least = 30,
                             .most = 10'000},
                            normalize_option()}},
      .endings = {".csv", ".md"},
      .needs =
          [](const Options& options) {
            return Needs{.compares = true, .baseline = options.flag("normalize"), .squares = true};
          },
      .make = [](const WriterContext& context) { return std::make_unique<top::TopWriter>(context); }};
}
