#include "cli/program.hpp"
#include "cli/run_flags.hpp"

namespace stackpipe::cli {

Command run_command() {
  struct Flags : RunFlags {
    std::string pipeline;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{.name = "run",
                  .summary = "Run a pipeline file",
                  .parameters = {{.names = "PIPELINE",
                                  .help = "A YAML file of readers, filters and writers",
                                  .take = store_in(flags->pipeline),
                                  .is_required = true,
                                  .completion = Completion::files},
                                 flags->inputs("Read these in place of the first reader's path")},
                  .run = [flags] {
                    const Registry registry = flags->plugins.load();
                    return flags->execute(load_pipeline(flags->pipeline, flags->overrides, registry),
                                          registry);
                  }};
  return command.add(flags->parameters());
}

}  // namespace stackpipe::cli
