#include "cli/program.hpp"
#include "cli/run_flags.hpp"

namespace stackpipe::cli {

Command list_command() {
  const auto plugins = std::make_shared<RunFlags>();
  return {.name = "list",
          .summary = "Name all readers, filters, writers and plugins",
          .parameters = {plugins->plugin_parameter()},
          .run = [plugins] {
            print(plugins->tools().list());
            return done;
          }};
}

}  // namespace stackpipe::cli
