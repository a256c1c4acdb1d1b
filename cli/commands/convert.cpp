#include "cli/conversion_flags.hpp"
#include "cli/program.hpp"

namespace stackpipe::cli {

Command convert_command() {
  const auto flags = std::make_shared<ConversionFlags>();
  Command command{.name = "convert",
                  .summary = "Convert profiles without a pipeline file",
                  .parameters = {flags->inputs("Profiles to read and merge (default: standard input)")},
                  .footer = components_footer,
                  .run = [flags] { return flags->convert(); }};
  return command.add(flags->reading_parameters()).add(flags->writing_parameters()).add(flags->parameters());
}

}  // namespace stackpipe::cli
