#include "cli/conversion_flags.hpp"
#include "cli/program.hpp"

namespace stackpipe::cli {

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
                     {"--granularity", "LEVEL", "Add up by function, file or line", set("granularity")},
                     {.names = "-o,--output",
                      .value = "PATH",
                      .help = "A file to write",
                      .take = set("path"),
                      .completion = Completion::files},
                     {"--by-thread", "", "Keep threads apart", set("by_thread")}},
      .footer = components_footer,
      .run = [flags] { return flags->convert(); }};
  return command.add(flags->reading_parameters()).add(flags->parameters());
}

}  // namespace stackpipe::cli
