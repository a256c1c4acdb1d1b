#pragma once

#include <stackpipe/tools.hpp>

#include "cli/command.hpp"

namespace stackpipe::cli {

/// The library's options, with the flags that set them. Each command picks the flags that it has.
struct RunFlags {
  RunOptions options;
  InProcess own;

  /// The flags shared by every command that runs a pipeline.
  std::vector<Parameter> parameters();
  std::vector<Parameter> permission_parameters();
  Parameter inputs(const std::string& help);
  Parameter allow_exec_parameter();
  Parameter baseline_parameter();
  Parameter force_parameter();
  Parameter inputs_from_parameter();
  Parameter plugin_parameter();
  Parameter set_parameter();
  Parameter var_parameter();

  /// Loads the plugins, and prints any warnings about where they are looked for.
  [[nodiscard]] Tools tools(const Control& control = {}) const;

  /// Calls `run` under a progress bar, and prints its summary. Returns the exit status.
  [[nodiscard]] int execute(const std::function<RunResult(const Tools&)>& run) const;
};

Parameter pipelines_parameter(std::vector<std::string>& paths);

}  // namespace stackpipe::cli
