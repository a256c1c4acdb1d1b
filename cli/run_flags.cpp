#include "cli/run_flags.hpp"

#include "cli/program.hpp"
#include "cli/progress_bar.hpp"
#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/units.hpp"

namespace stackpipe::cli {

Parameter RunFlags::allow_exec_parameter() {
  return {"--allow-exec", "", "Let the pipeline run programs", switch_on(options.allow_exec)};
}

std::vector<Parameter> RunFlags::permission_parameters() {
  return {
      repeated("--allow-path", "FOLDER",
               "Let the pipeline read and write here too, as in the working directory", own.allow_path),
      repeated("--allow-env", "NAME", "Let the pipeline use this environment variable", own.allow_env,
               Completion::nothing),
      repeated("--confine", "FOLDER",
               "Read and write only in these folders, whoever names a file, and run no program", own.confine),
      repeated("--symbol-path", "PATH",
               "Look for binaries, debug files and maps in this folder, file or quoted glob",
               options.symbol_path),
      {"--debuginfod", "", "Fetch missing symbols from the servers in DEBUGINFOD_URLS",
       switch_on(options.debuginfod)}};
}

Parameter RunFlags::force_parameter() {
  return {"--force", "", "Let an output replace a recording that stackpipe did not write",
          switch_on(own.force)};
}

Parameter RunFlags::inputs_from_parameter() {
  return repeated("--inputs-from", "LIST", "More inputs, one a line; - is standard input",
                  options.input_lists);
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
  return repeated("--set", "PATH=VALUE", "Change an option: writers.0.title=X, or ID.count=3",
                  options.settings, Completion::nothing);
}

Parameter RunFlags::var_parameter() {
  return repeated("--var", "NAME=VALUE", "Set one of the pipeline's variables", options.vars,
                  Completion::nothing);
}

Parameter pipelines_parameter(std::vector<std::string>& paths) {
  return required(repeated("PIPELINE", "", "YAML files", paths));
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
  std::vector<Parameter> all{
      set_parameter(),
      inputs_from_parameter(),
      {"--compare", "HOW", "Take the inputs of a comparison as runs, as one sum, or by their share",
       store_in(options.compare)},
      single("--partial", "FILE", "Stop at a partial result, which any later run takes as input",
             options.partial),
      {"-j,--jobs", "N", "Threads to read and write with (default: all usable cores)", set_jobs},
      {"--strict", "", "Fail at the first malformed line, or for input that is cut off",
       switch_on(options.strict)},
      {"-q,--quiet", "", "Print only what was lost or may mislead", switch_on(options.quiet)},
      single("--temp-dir", "FOLDER", "Where to spool samples (default: $TMPDIR or /tmp)", options.temp_dir),
      single("--report", "FILE", "Write the summary as JSON", options.report),
      single("--checkpoint", "FILE", "Save progress here; the same command resumes from it",
             options.checkpoint),
      {"--checkpoint-every", "DURATION", "How often to save (default: 30s)", set_interval},
      force_parameter(),
      allow_exec_parameter()};
  for (Parameter& parameter : permission_parameters()) all.push_back(std::move(parameter));
  all.push_back(plugin_parameter());
  return all;
}

Parameter RunFlags::inputs(const std::string& help) { return repeated("INPUT", "", help, options.inputs); }

Parameter RunFlags::plugin_parameter() {
  return repeated("--plugin", "PATH", "Load a plugin or a format's YAML file, or a folder of them",
                  options.plugins);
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
