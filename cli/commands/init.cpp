
#include "cli/program.hpp"
#include "cli/run_flags.hpp"

namespace stackpipe::cli {

Command init_command() {
  struct Flags : RunFlags {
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
                    flags->tools().init(flags->input, flags->output);
                    return done;
                  }};
  return command.add({flags->plugin_parameter()});
}

}  // namespace stackpipe::cli
