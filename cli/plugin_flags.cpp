#include "cli/plugin_flags.hpp"

#include <cstdio>

#include "library/registry.hpp"
#include "plugins/native/loader.hpp"

namespace stackpipe::cli {

std::vector<Parameter> PluginFlags::parameters() {
  return {{.names = "--plugin",
           .value = "PATH",
           .help = "Load a plugin or a format's YAML file, or a folder of them",
           .take = append_to(given),
           .is_repeated = true,
           .completion = Completion::files}};
}

Registry PluginFlags::load() const {
  Notes notes;
  const auto paths = native::find_plugins(native::PluginSearch::usual(given, "/proc/self/exe"), notes);
  for (const std::string& warning : notes.warnings)
    std::fputs(("warning  " + warning + '\n').c_str(), stderr);
  return make_registry(paths);
}

}  // namespace stackpipe::cli
