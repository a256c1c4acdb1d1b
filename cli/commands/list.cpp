#include "cli/plugin_flags.hpp"
#include "cli/program.hpp"
#include "cli/tools/manual.hpp"
#include "core/io/file.hpp"

namespace stackpipe::cli {

Command list_command() {
  const auto plugins = std::make_shared<PluginFlags>();
  return {.name = "list",
          .summary = "Name all readers, filters, writers and plugins",
          .parameters = plugins->parameters(),
          .run = [plugins] {
            File::standard_output().write(list_components(plugins->load()));
            return done;
          }};
}

}  // namespace stackpipe::cli
