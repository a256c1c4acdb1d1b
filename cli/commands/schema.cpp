#include "cli/tools/schema.hpp"

#include "cli/plugin_flags.hpp"
#include "cli/program.hpp"
#include "core/io/file.hpp"

namespace stackpipe::cli {

Command schema_command() {
  const auto plugins = std::make_shared<PluginFlags>();
  return {.name = "schema",
          .summary = "Print a JSON Schema of pipeline files, for editors",
          .parameters = plugins->parameters(),
          .run = [plugins] {
            File::standard_output().write(pipeline_schema(plugins->load()));
            return done;
          }};
}

}  // namespace stackpipe::cli
