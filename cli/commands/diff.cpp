#include "cli/conversion_flags.hpp"
#include "cli/program.hpp"

namespace stackpipe::cli {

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

}  // namespace stackpipe::cli
