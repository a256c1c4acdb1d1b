#include "cli/plugin_flags.hpp"
#include "cli/program.hpp"
#include "cli/tools/manual.hpp"
#include "core/io/file.hpp"

namespace stackpipe::cli {

Command explain_command() {
  struct Flags : PluginFlags {
    std::string name;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{.name = "explain",
                  .summary = "Show a component's options, with an example",
                  .parameters = {{.names = "NAME",
                                  .help = "A name from 'stackpipe list'",
                                  .take = store_in(flags->name),
                                  .is_required = true,
                                  .completion = Completion::components}},
                  .run = [flags] {
                    File::standard_output().write(explain_component(flags->load(), flags->name));
                    return done;
                  }};
  return command.add(flags->parameters());
}

}  // namespace stackpipe::cli
