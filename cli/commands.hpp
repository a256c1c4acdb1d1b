#pragma once

#include <map>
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

enum ExitStatus { done = 0, run_failed = 1, bad_usage = 2, over_budget = 3 };

// Those that run a pipeline return the exit status.

int run(const std::string& pipeline_path, const RunFlags& flags, const Registry& registry);
int convert(const Conversion& conversion, const RunFlags& flags, const Registry& registry);

/// `options` are those of the writer `top`.
int top(Conversion conversion, const std::map<std::string, std::string>& options, RunFlags flags,
        const Registry& registry);
void list(const Registry& registry);
void explain(const std::string& name, const Registry& registry);

/// Runs a pipeline and prints its summary.
int execute(const Pipeline& pipeline, const RunFlags& flags, const Registry& registry);

}  // namespace stackpipe::cli
