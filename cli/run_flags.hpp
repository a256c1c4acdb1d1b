#pragma once

#include "cli/plugin_flags.hpp"
#include "core/config/pipeline.hpp"
#include "core/engine/settings.hpp"

namespace stackpipe::cli {

/// The flags of every command that runs a pipeline.
struct RunFlags {
  Overrides overrides;
  RunSettings settings;
  PluginFlags plugins;
  bool quiet = false;
  bool has_checkpoint_interval = false;

  std::vector<Parameter> parameters();
  Parameter inputs(const std::string& help);

  /// Runs a pipeline and prints its summary. Returns the exit status.
  [[nodiscard]] int execute(const Pipeline& pipeline, const Registry& registry) const;
};

Parameter allow_exec_parameter(RunSettings& settings);
Parameter force_parameter(RunSettings& settings);
std::vector<Parameter> permission_parameters(Overrides& overrides);
Parameter inputs_from_parameter(Overrides& overrides);
Parameter baseline_parameter(Overrides& overrides);
Parameter set_parameter(Overrides& overrides);
Parameter var_parameter(Overrides& overrides);
Parameter pipelines_parameter(std::vector<std::string>& paths);

}  // namespace stackpipe::cli
