
#include <atomic>
#include <mutex>

#include "core/files/paths.hpp"
#include "core/text/escape.hpp"
#include "core/threads/ordered_workers.hpp"
#include "library/plan/file_uses.hpp"
#include "library/plan/plan.hpp"
#include "library/plan/trust.hpp"
#include "library/run/run.hpp"
#include "library/session.hpp"
#include "pipeline/variables.hpp"

namespace stackpipe {
namespace {

struct Run {
  std::string input;
  Pipeline pipeline;
  RunSettings settings;
};

std::vector<Run> plan_runs(const Layers& layers, const Overrides& overrides, const RunSettings& settings,
                           const Registry& registry) {
  if (overrides.inputs.empty()) throw UsageError("--each needs the inputs after the pipeline");
  std::vector<Run> runs;
  Overrides own = overrides;
  for (const std::string& pattern : overrides.inputs) {
    if (pattern == "-") throw UsageError("--each takes files, and not standard input");
    // A missing input fails its own run, and does not stop the others.
    const std::vector<std::string> inputs = matching_paths(pattern);
    if (inputs.empty()) throw RunError("no file matches " + in_quotes(pattern));
    for (const std::string& input : inputs) {
      own.inputs = {input};
      Run& run = runs.emplace_back(Run{input, resolve_pipeline(layers, own, registry), settings});
      for (std::string* path :
           {&run.settings.report_path, &run.settings.partial_path, &run.settings.checkpoint_path}) {
        for (const std::string_view reference : input_references)
          *path = replaced(*path, "${" + std::string(reference) + '}', input_value(reference, input));
      }
    }
  }
  return runs;
}

void check_together(const std::vector<Run>& runs, const SourceTexts& texts, const Registry& registry) {
  FileUses uses;
  Mistakes mistakes;
  mistakes.attempt([&] {
    refuse_programs(runs[0].pipeline, runs[0].settings);
    check_without_input(runs[0].pipeline);
    for (const Run& run : runs) {
      check_paths(steps_to_run(run.pipeline, run.settings, registry), run.settings);
      for (const ReaderStep& reader : run.pipeline.readers) {
        for (const std::string& pattern : reader.options.list("path")) {
          if (pattern == "-" && !reader.needs_no_input())
            reader.options.reject("with --each, no reader can have standard input", "path");
          for (const std::string& path : matching_paths(pattern)) uses.read(path, "an input");
        }
      }
    }
    for (const Run& run : runs) {
      try {
        uses.write(steps_to_run(run.pipeline, run.settings, registry), run.settings,
                   " for " + printable(run.input));
      } catch (const PlacedError& error) {
        throw PlacedError(
            error.place(),
            "for " + printable(run.input) + ", " + error.cause() +
                "; each run needs a path of its own, by ${input.stem}, ${input.name} or ${input.folder}");
      }
    }
  });
  mistakes.throw_if_any(texts);
}

}  // namespace

void run_for_each_input(const std::string& pipeline, const Session& session,
                        const std::function<void(const Tools::Outcome&)>& tell) {
  const Registry& registry = session.registry;
  const RunSettings& settings = session.settings;
  const Layers layers = load_layers(pipeline, session.overrides, registry);
  std::vector<Run> runs = plan_runs(layers, session.overrides, settings, registry);
  check_together(runs, layers.texts, registry);
  const unsigned jobs = settings.jobs != 0 ? settings.jobs : usable_cores();
  const auto at_once = static_cast<unsigned>(std::min<std::size_t>(jobs, runs.size()));
  std::atomic<std::size_t> next = 0;
  std::mutex telling;
  for (Run& run : runs) {
    run.settings.on_progress = [&](const Progress& progress) {
      const std::scoped_lock lock(telling);
      settings.on_progress(progress);
    };
  }
  run_on_threads(at_once, [&] {
    for (std::size_t index = 0; (index = next++) < runs.size();) {
      Run& run = runs[index];
      run.settings.jobs = jobs / at_once;
      Tools::Outcome outcome{run.input};
      try {
        outcome.result = with_public_errors(
            [&] { return session.result_of(run_pipeline(run.pipeline, run.settings, registry)); });
      } catch (const std::exception&) {
        outcome.failure = std::current_exception();
      }
      const std::scoped_lock lock(telling);
      tell(outcome);
    }
  });
}

}  // namespace stackpipe
