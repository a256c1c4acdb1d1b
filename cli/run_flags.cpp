#include "cli/run_flags.hpp"

#include <cstdio>

#include "cli/program.hpp"
#include "cli/progress_bar.hpp"
#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/units.hpp"

namespace stackpipe::cli {

Parameter RunFlags::allow_exec_parameter() {
  return {.names = "--allow-exec",
          .help = "Let the pipeline run programs",
          .take = switch_on(options.allow_exec)};
}

std::vector<Parameter> RunFlags::permission_parameters() {
  return {{.names = "--allow-path",
           .value = "FOLDER",
           .help = "Let the pipeline read and write here too, as in the working directory",
           .take = append_to(own.allow_path),
           .is_repeated = true,
           .completion = Completion::files},
          {.names = "--allow-env",
           .value = "NAME",
           .help = "Let the pipeline use this environment variable",
           .take = append_to(own.allow_env),
           .is_repeated = true},
          {.names = "--confine",
           .value = "FOLDER",
           .help = "Read and write only in these folders, whoever names a file, and run no program",
           .take = append_to(own.confine),
           .is_repeated = true,
           .completion = Completion::files},
          {.names = "--symbol-path",
           .value = "PATH",
           .help = "Look for binaries, debug files and maps in this folder, file or quoted glob",
           .take = append_to(options.symbol_path),
           .is_repeated = true,
           .completion = Completion::files},
          {.names = "--debuginfod",
           .help = "Fetch missing symbols from the servers in DEBUGINFOD_URLS",
           .take = switch_on(options.debuginfod)}};
}

Parameter RunFlags::force_parameter() {
  return {.names = "--force",
          .help = "Let an output replace a recording that stackpipe did not write",
          .take = switch_on(own.force)};
}

Parameter RunFlags::inputs_from_parameter() {
  return {.names = "--inputs-from",
          .value = "LIST",
          .help = "More inputs, one a line; - is standard input",
          .take = append_to(options.input_lists),
          .is_repeated = true,
          .completion = Completion::files};
}

Parameter RunFlags::baseline_parameter() {
  return {.names = "--baseline",
          .value = "PATH",
          .help = "Compare with this file, folder or quoted glob, in place of the baseline's path",
          .take = append_to(options.baseline),
          .is_repeated = true,
          .completion = Completion::files,
          .takes_quoted_glob = true};
}

Parameter RunFlags::set_parameter() {
  return {.names = "--set",
          .value = "PATH=VALUE",
          .help = "Change an option: writers.0.title=X, or ID.count=3",
          .take = append_to(options.settings),
          .is_repeated = true};
}

Parameter RunFlags::var_parameter() {
  return {.names = "--var",
          .value = "NAME=VALUE",
          .help = "Set one of the pipeline's variables",
          .take = append_to(options.vars),
          .is_repeated = true};
}

Parameter pipelines_parameter(std::vector<std::string>& paths) {
  return {.names = "PIPELINE",
          .help = "YAML files",
          .take = append_to(paths),
          .is_required = true,
          .is_repeated = true,
          .completion = Completion::files};
}

std::vector<Parameter> RunFlags::parameters() {
  const auto set_jobs = [this](const std::string& text) {
    options.jobs = parse_integer<unsigned>(text).value_or(0);
    if (options.jobs < 1 || options.jobs > 1024)
      throw UsageError("--jobs must be a whole number from 1 to 1024, not " + in_quotes(text));
  };
  const auto set_interval = [this](const std::string& text) {
    const auto interval = parse_duration(text);
    if (!interval)
      throw UsageError("--checkpoint-every must be a duration such as 30s or 50ms, not " + in_quotes(text));
    options.checkpoint_every = std::chrono::nanoseconds(*interval);
  };
  constexpr Completion files = Completion::files;
  std::vector<Parameter> all{
      set_parameter(),
      inputs_from_parameter(),
      {.names = "--partial",
       .value = "FILE",
       .help = "Stop at a partial result, which any later run takes as input",
       .take = store_in(options.partial),
       .completion = files},
      {"-j,--jobs", "N", "Threads to read and write with (default: all usable cores)", set_jobs},
      {"--strict", "", "Fail at the first malformed line, or for input that is cut off",
       switch_on(options.strict)},
      {"-q,--quiet", "", "Print only what was lost or may mislead", switch_on(options.quiet)},
      {.names = "--temp-dir",
       .value = "FOLDER",
       .help = "Where to spool samples (default: $TMPDIR or /tmp)",
       .take = store_in(options.temp_dir),
       .completion = files},
      {.names = "--report",
       .value = "FILE",
       .help = "Write the summary as JSON",
       .take = store_in(options.report),
       .completion = files},
      {.names = "--checkpoint",
       .value = "FILE",
       .help = "Save progress here; the same command resumes from it",
       .take = store_in(options.checkpoint),
       .completion = files},
      {"--checkpoint-every", "DURATION", "How often to save (default: 30s)", set_interval},
      force_parameter(),
      allow_exec_parameter()};
  for (Parameter& parameter : permission_parameters()) all.push_back(std::move(parameter));
  all.push_back(plugin_parameter());
  return all;
}

Parameter RunFlags::inputs(const std::string& help) {
  return {.names = "INPUT",
          .help = help,
          .take = append_to(options.inputs),
          .is_repeated = true,
          .completion = Completion::files};
}

Parameter RunFlags::plugin_parameter() {
  return {.names = "--plugin",
          .value = "PATH",
          .help = "Load a plugin or a format's YAML file, or a folder of them",
          .take = append_to(options.plugins),
          .is_repeated = true,
          .completion = Completion::files};
}

Tools RunFlags::tools(const Control& control) const {
  RunOptions all = options;
  all.control = control;
  all.on_plugin_warning = print_warning;
  return Tools(all, own);
}

int RunFlags::execute(const std::function<RunResult(const Tools&)>& run) const {
  const RunResult result = [&] {
    if (options.quiet || !ProgressBar::suits_standard_error()) return run(tools());
    ProgressBar bar;
    return run(tools({.on_progress = [&](const Progress& progress) { bar.show(progress); }}));
  }();
  print_message(result.summary);
  return result.is_over_budget ? over_budget : done;
}

}  // namespace stackpipe::cli
