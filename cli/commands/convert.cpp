// The commands that build their pipeline from the command line.
#include "cli/program.hpp"
#include "cli/run_flags.hpp"

namespace stackpipe::cli {
namespace {

/// The flags of the commands that build their pipeline from the command line.
struct ConversionFlags : RunFlags {
  Conversion conversion;
  bool prints_pipeline = false;

  std::vector<Parameter> reading_parameters() {
    return {
        single("--pipeline", "FILE", "Take the reader and the filters from this pipeline or preset",
               conversion.pipeline),
        var_parameter(),
        single("--from", "C", "The reader (default: auto)", conversion.from, Completion::readers),
        repeated("--filter", "C", "A filter; they apply in order", conversion.filters, Completion::filters),
        {"--print-pipeline", "", "Print this command as a pipeline file, and run nothing",
         switch_on(prints_pipeline)}};
  }

  Parameter metric_parameter() {
    return {"--metric", "NAME", "The metric, in place of the input's default", store_in(conversion.metric)};
  }

  std::vector<Parameter> writing_parameters() {
    return {single("--to", "C", "The writer (default: by -o's ending, else folded)", conversion.to,
                   Completion::writers),
            repeated("-o,--output", "PATH",
                     "A file to write: .svg, .html, .json, .pb.gz, .speedscope.json, .pftrace, .folded, "
                     ".firefox.json, .otlp, .jsonl, .sqlite, .csv or .md",
                     conversion.outputs),
            metric_parameter()};
  }

  [[nodiscard]] int convert() const {
    if (!prints_pipeline) return execute([&](const Tools& loaded) { return loaded.convert(conversion); });
    print(tools().pipeline_for(conversion));
    return done;
  }
};

constexpr const char* components_footer =
    "C is a component: NAME or NAME=YAML, such as min_count=3 or 'chrome={events: begin-end}'.";

}  // namespace

Command convert_command() {
  const auto flags = std::make_shared<ConversionFlags>();
  Command command{.name = "convert",
                  .summary = "Convert profiles without a pipeline file",
                  .parameters = {flags->inputs("Profiles to read and merge (default: standard input)")},
                  .footer = components_footer,
                  .run = [flags] { return flags->convert(); }};
  return command.add(flags->reading_parameters()).add(flags->writing_parameters()).add(flags->parameters());
}

Command diff_command() {
  const auto flags = std::make_shared<ConversionFlags>();
  Command command{.name = "diff",
                  .summary = "Compare two profiles, as a flame graph, a table or folded stacks",
                  .parameters = {required(single("BEFORE", "", "The baseline: a profile or a quoted glob",
                                                 flags->conversion.baseline)),
                                 {.names = "AFTER",
                                  .help = "What is compared with it",
                                  .take = append_to(flags->options.inputs),
                                  .is_required = true,
                                  .completion = Completion::files}},
                  .footer = components_footer,
                  .run = [flags] { return flags->convert(); }};
  return command.add(flags->reading_parameters()).add(flags->writing_parameters()).add(flags->parameters());
}

Command top_command() {
  const auto flags = std::make_shared<ConversionFlags>();
  flags->conversion.to = "top";
  const auto set = [&settings = flags->options.settings](const std::string& option) {
    return [&settings, option](const std::string& value) {
      settings.push_back("writers.0." + option + '=' + value);
    };
  };

  Command command{
      .name = "top",
      .summary = "List the functions that cost most",
      .parameters = {flags->inputs("Profiles to read and merge (default: standard input)"),
                     {"-n,--limit", "N", "How many to list; 0 for all (default: 20)", set("limit")},
                     {"--sort", "KEY", "self, total or per_call", set("sort")},
                     {"--format", "FORMAT", "table, csv, markdown or json", set("format")},
                     flags->metric_parameter(),
                     {"--peek", "PATTERN", "Show the callers and callees of the functions that match",
                      set("peek")},
                     {"--list", "PATTERN", "Show the cost of each source line of the functions that match",
                      set("list")},
                     {"--granularity", "LEVEL", "Add up by function, name, file or line", set("granularity")},
                     {.names = "-o,--output",
                      .value = "PATH",
                      .help = "A file to write",
                      .take = set("path"),
                      .completion = Completion::files},
                     {"--by", "LABEL", "Give each value of a label, or each input or thread, a column",
                      set("by")},
                     {"--shares", "", "With --by, give each cost as a share of its column", set("shares")},
                     {"--by-thread", "", "Keep threads apart", set("by_thread")}},
      .footer = components_footer,
      .run = [flags] { return flags->convert(); }};
  return command.add(flags->reading_parameters()).add(flags->parameters());
}

}  // namespace stackpipe::cli
