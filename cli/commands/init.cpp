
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
                  .parameters = {single("INPUT", "", "A profile that it should fit", flags->input),
                                 single("-o,--output", "FILE",
                                        "A new file to write (default: standard output)", flags->output)},
                  .run = [flags] {
                    flags->tools().init(flags->input, flags->output);
                    return done;
                  }};
  return command.add({flags->plugin_parameter()});
}

}  // namespace stackpipe::cli
