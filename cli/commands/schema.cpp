
#include "cli/program.hpp"
#include "cli/run_flags.hpp"

namespace stackpipe::cli {

Command schema_command() {
  const auto plugins = std::make_shared<RunFlags>();
  return {.name = "schema",
          .summary = "Print a JSON Schema of pipeline files, for editors",
          .parameters = {plugins->plugin_parameter()},
          .run = [plugins] {
            print(plugins->tools().schema());
            return done;
          }};
}

}  // namespace stackpipe::cli
