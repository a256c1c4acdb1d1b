#include "core/engine/run.hpp"

#include <cstdio>

#include "cli/commands.hpp"

namespace stackpipe::cli {

void run(const std::string& pipeline_path, const RunFlags& flags, const Registry& registry) {
  execute(load_pipeline(pipeline_path, flags.overrides, registry), flags, registry);
}

void execute(const Pipeline& pipeline, const RunFlags& flags, const Registry& registry) {
  const std::string summary = summarize(run_pipeline(pipeline, flags.settings, registry), flags.quiet);
  std::fputs(summary.c_str(), stderr);
}

}  // namespace stackpipe::cli
