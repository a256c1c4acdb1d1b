#pragma once

#include <string>

#include "core/config/pipeline.hpp"
#include "core/engine/settings.hpp"

namespace stackpipe::cli {

/// The flags that `run` and `convert` share.
struct RunFlags {
  Overrides overrides;
  RunSettings settings;
  bool quiet = false;
};

void run(const std::string& pipeline_path, const RunFlags& flags, const Registry& registry);
void convert(const Conversion& conversion, const RunFlags& flags, const Registry& registry);
void list(const Registry& registry);
void explain(const std::string& name, const Registry& registry);

/// Runs a pipeline and prints its summary.
void execute(const Pipeline& pipeline, const RunFlags& flags, const Registry& registry);

}  // namespace stackpipe::cli
