#include "cli/run_flags.hpp"

#include <cstdio>

#include "cli/progress_bar.hpp"
#include "core/engine/inputs.hpp"
#include "core/engine/run.hpp"
#include "core/io/paths.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe::cli {
namespace {

bool writes_to_standard_output(const Pipeline& pipeline, const RunSettings& settings) {
  return is_standard_output(settings.report_path) ||
         std::any_of(pipeline.writers.begin(), pipeline.writers.end(), [](const WriterStep& writer) {
           return is_standard_output(writer.options.text("path"));
         });
}

Report run_showing_progress(const Pipeline& pipeline, RunSettings settings, const Registry& registry) {
  // Through a pipe, too, standard output may end up on the terminal.
  ProgressBar bar(!writes_to_standard_output(pipeline, settings) || !is_special_file("/dev/stdout"));
  settings.on_progress = [&](const Progress& progress) { bar.show(progress); };
  return run_pipeline(pipeline, settings, registry);
}

}  // namespace

Parameter allow_exec_parameter(RunSettings& settings) {
  return {.names = "--allow-exec",
          .help = "Let the pipeline run programs",
          .take = switch_on(settings.allows_exec)};
}

std::vector<Parameter> permission_parameters(Overrides& overrides) {
  Permissions& permissions = overrides.permissions;
  return {{.names = "--allow-path",
           .value = "FOLDER",
           .help = "Let the pipeline read and write here too, as in the working directory",
           .take = [&permissions](const std::string& path) { permissions.allow_path(path); },
           .is_repeated = true,
           .completion = Completion::files},
          {.names = "--allow-env",
           .value = "NAME",
           .help = "Let the pipeline use this environment variable",
           .take = [&permissions](const std::string& name) { permissions.allow_variable(name); },
           .is_repeated = true},
          {.names = "--confine",
           .value = "FOLDER",
           .help = "Read and write only in these folders, whoever names a file, and run no program",
           .take = [&permissions](const std::string& folder) { permissions.confine_to(folder); },
           .is_repeated = true,
           .completion = Completion::files},
          {.names = "--symbol-path",
           .value = "PATH",
           .help = "Look for binaries, debug files and maps in this folder, file or quoted glob",
           .take = [&permissions](const std::string& pattern) { permissions.add_symbol_path(pattern); },
           .is_repeated = true,
           .completion = Completion::files},
          {.names = "--debuginfod",
           .help = "Fetch missing symbols from the servers in DEBUGINFOD_URLS",
           .take = [&permissions](const std::string& /*value*/) { permissions.allow_symbol_servers(); }}};
}

Parameter force_parameter(RunSettings& settings) {
  return {.names = "--force",
          .help = "Let an output replace a recording that stackpipe did not write",
          .take = switch_on(settings.replaces_recordings)};
}

Parameter inputs_from_parameter(Overrides& overrides) {
  const auto take = [&overrides](const std::string& list) {
    overrides.input_lists.push_back(list);
    for (std::string& path : read_input_list(list)) overrides.inputs.push_back(std::move(path));
  };
  return {.names = "--inputs-from",
          .value = "LIST",
          .help = "More inputs, one a line; - is standard input",
          .take = take,
          .is_repeated = true,
          .completion = Completion::files};
}

Parameter baseline_parameter(Overrides& overrides) {
  return {.names = "--baseline",
          .value = "PATH",
          .help = "Compare with this file, folder or quoted glob, in place of the baseline's path",
          .take = append_to(overrides.baseline),
          .is_repeated = true,
          .completion = Completion::files,
          .takes_quoted_glob = true};
}

Parameter set_parameter(Overrides& overrides) {
  return {.names = "--set",
          .value = "PATH=VALUE",
          .help = "Change an option: writers.0.title=X, or ID.count=3",
          .take = append_to(overrides.settings),
          .is_repeated = true};
}

Parameter var_parameter(Overrides& overrides) {
  return {.names = "--var",
          .value = "NAME=VALUE",
          .help = "Set one of the pipeline's variables",
          .take = append_to(overrides.vars),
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
    settings.jobs = parse_integer<unsigned>(text).value_or(0);
    if (settings.jobs < 1 || settings.jobs > 1024)
      throw UsageError("--jobs must be a whole number from 1 to 1024, not " + in_quotes(text));
  };
  const auto set_interval = [this](const std::string& text) {
    const auto interval = parse_duration(text);
    if (!interval)
      throw UsageError("--checkpoint-every must be a duration such as 30s or 50ms, not " + in_quotes(text));
    settings.checkpoint_interval = std::chrono::nanoseconds(*interval);
    has_checkpoint_interval = true;
  };
  constexpr Completion files = Completion::files;
  std::vector<Parameter> all{
      set_parameter(overrides),
      inputs_from_parameter(overrides),
      {.names = "--partial",
       .value = "FILE",
       .help = "Stop at a partial result, which any later run takes as input",
       .take = store_in(settings.partial_path),
       .completion = files},
      {"-j,--jobs", "N", "Threads to read and write with (default: all usable cores)", set_jobs},
      {"--strict", "", "Fail at the first malformed line, or for input that is cut off",
       switch_on(settings.strict)},
      {"-q,--quiet", "", "Print only what was lost or may mislead", switch_on(quiet)},
      {.names = "--temp-dir",
       .value = "FOLDER",
       .help = "Where to spool samples (default: $TMPDIR or /tmp)",
       .take = store_in(settings.temp_dir),
       .completion = files},
      {.names = "--report",
       .value = "FILE",
       .help = "Write the summary as JSON",
       .take = store_in(settings.report_path),
       .completion = files},
      {.names = "--checkpoint",
       .value = "FILE",
       .help = "Save progress here; the same command resumes from it",
       .take = store_in(settings.checkpoint_path),
       .completion = files},
      {"--checkpoint-every", "DURATION", "How often to save (default: 30s)", set_interval},
      force_parameter(settings),
      allow_exec_parameter(settings)};
  for (Parameter& parameter : permission_parameters(overrides)) all.push_back(std::move(parameter));
  all.push_back(plugins.parameters()[0]);
  return all;
}

Parameter RunFlags::inputs(const std::string& help) {
  return {.names = "INPUT",
          .help = help,
          .take = append_to(overrides.inputs),
          .is_repeated = true,
          .completion = Completion::files};
}

int RunFlags::execute(const Pipeline& pipeline, const Registry& registry) const {
  if (has_checkpoint_interval && settings.checkpoint_path.empty())
    throw UsageError("--checkpoint-every requires --checkpoint");
  const Report report = !quiet && ProgressBar::suits_standard_error()
                            ? run_showing_progress(pipeline, settings, registry)
                            : run_pipeline(pipeline, settings, registry);
  std::fputs(summarize(report, quiet).c_str(), stderr);
  return report.notes.breaches.empty() ? done : over_budget;
}

}  // namespace stackpipe::cli
