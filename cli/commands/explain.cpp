#include "cli/program.hpp"
#include "cli/run_flags.hpp"

namespace stackpipe::cli {

Command explain_command() {
  struct Flags : RunFlags {
    std::string name;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{.name = "explain",
                  .summary = "Show a component's options, with an example",
                  .parameters = {required(single("NAME", "", "A name from 'stackpipe list'", flags->name,
                                                 Completion::components))},
                  .run = [flags] {
                    print(flags->tools().explain(flags->name));
                    return done;
                  }};
  return command.add({flags->plugin_parameter()});
}

}  // namespace stackpipe::cli
