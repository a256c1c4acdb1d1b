#include "cli/commands.hpp"

namespace stackpipe::cli {

int top(Conversion conversion, const std::map<std::string, std::string>& options, RunFlags flags,
        const Registry& registry) {
  conversion.to = "top";
  for (const auto& [name, value] : options)
    flags.overrides.settings.push_back("writers.0." + name + '=' + value);
  return convert(conversion, flags, registry);
}

}  // namespace stackpipe::cli
