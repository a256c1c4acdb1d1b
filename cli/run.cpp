#include "core/engine/run.hpp"

#include <cstdio>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "core/io/paths.hpp"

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

int run(const std::string& pipeline_path, const RunFlags& flags, const Registry& registry) {
  return execute(load_pipeline(pipeline_path, flags.overrides, registry), flags, registry);
}

int execute(const Pipeline& pipeline, const RunFlags& flags, const Registry& registry) {
  const Report report = !flags.quiet && ProgressBar::suits_standard_error()
                            ? run_showing_progress(pipeline, flags.settings, registry)
                            : run_pipeline(pipeline, flags.settings, registry);
  std::fputs(summarize(report, flags.quiet).c_str(), stderr);
  return report.notes.breaches.empty() ? done : over_budget;
}

}  // namespace stackpipe::cli
