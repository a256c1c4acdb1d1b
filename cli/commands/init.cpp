#include <filesystem>

#include "cli/plugin_flags.hpp"
#include "cli/program.hpp"
#include "cli/tools/starter.hpp"
#include "core/error.hpp"
#include "core/io/output.hpp"
#include "core/text/escape.hpp"

namespace stackpipe::cli {

Command init_command() {
  struct Flags : PluginFlags {
    std::string input;
    std::string output = "-";
  };
  const auto flags = std::make_shared<Flags>();
  Command command{.name = "init",
                  .summary = "Write a commented pipeline to start from",
                  .parameters = {{.names = "INPUT",
                                  .help = "A profile that it should fit",
                                  .take = store_in(flags->input),
                                  .completion = Completion::files},
                                 {.names = "-o,--output",
                                  .value = "FILE",
                                  .help = "A new file to write (default: standard output)",
                                  .take = store_in(flags->output),
                                  .completion = Completion::files}},
                  .run = [flags] {
                    if (std::error_code ignored; std::filesystem::is_regular_file(flags->output, ignored))
                      throw UsageError(printable(flags->output) + " is there already");
                    write_whole_file(flags->output, starter_pipeline(flags->input, flags->load()));
                    return done;
                  }};
  return command.add(flags->parameters());
}

}  // namespace stackpipe::cli
