#include <fmt/core.h>

#include <cstdio>

#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "cli/tools/each.hpp"
#include "cli/tools/pieces.hpp"
#include "core/text/escape.hpp"

namespace stackpipe::cli {
namespace {

struct PipelineFlags : RunFlags {
  std::string pipeline;
  bool is_each = false;
};

int run_for_each_input(const PipelineFlags& flags, const Registry& registry) {
  std::size_t runs = 0;
  std::vector<std::string> failed;
  std::vector<std::string> over;
  run_each(load_layers(flags.pipeline, flags.overrides, registry), flags.overrides, flags.settings, registry,
           [&](const EachOutcome& outcome) {
             const std::string name = printable(outcome.input);
             ++runs;
             if (outcome.report) {
               const std::string summary = summarize(*outcome.report, flags.quiet);
               if (!summary.empty())
                 std::fputs(((flags.quiet ? name + ":\n" : "") + summary).c_str(), stderr);
               if (!outcome.report->notes.breaches.empty()) over.push_back(name);
               return;
             }
             try {
               std::rethrow_exception(outcome.failure);
             } catch (const std::exception&) {
               if (report_failure(name) != done) failed.push_back(name);
             }
           });
  std::string verdict = fmt::format("{}, {} failed\n", count_of(runs, "run"), failed.size());
  for (auto& [heading, names] : {std::pair("FAILED   ", &failed), std::pair("OVER     ", &over)}) {
    std::sort(names->begin(), names->end());
    for (const std::string& name : *names) verdict += heading + name + '\n';
  }
  if (!flags.quiet || !failed.empty() || !over.empty()) std::fputs(verdict.c_str(), stderr);
  return !failed.empty() ? run_failed : !over.empty() ? over_budget : done;
}

}  // namespace

Command run_command() {
  const auto flags = std::make_shared<PipelineFlags>();
  Command command{
      .name = "run",
      .summary = "Run a pipeline file",
      .parameters = {{.names = "PIPELINE",
                      .help = "A YAML file of readers, filters and writers, or a preset",
                      .take = store_in(flags->pipeline),
                      .is_required = true,
                      .completion = Completion::files},
                     flags->inputs("Read these in place of the first reader's path"),
                     baseline_parameter(flags->overrides),
                     {.names = "-o,--output",
                      .value = "PATH",
                      .help = "Write here with the pipeline's writer for this ending, or with a new one",
                      .take = append_to(flags->overrides.outputs),
                      .is_repeated = true,
                      .completion = Completion::files},
                     {"--each", "", "Run once for each input, side by side", switch_on(flags->is_each)},
                     var_parameter(flags->overrides),
                     {.names = "--pieces",
                      .value = "FILE",
                      .help = "Read these lines of 'stackpipe split' in place of all readers' paths",
                      .take = store_in(flags->settings.pieces_path),
                      .completion = Completion::files},
                     {"--all-labels", "",
                      "Keep all labels in a partial result of pieces, and not only those in use",
                      switch_on(flags->settings.keeps_all_labels)},
                     {"--keep-paths", "",
                      "Keep the inputs' paths and the text of skipped lines in a partial result",
                      switch_on(flags->settings.keeps_paths)}},
      .run = [flags] {
        const Registry registry = flags->plugins.load();
        flags->settings.list_pieces = [path = flags->settings.pieces_path](const Pipeline& pipeline) {
          return read_pieces(path, pipeline);
        };
        if (flags->is_each) return run_for_each_input(*flags, registry);
        return flags->execute(load_pipeline(flags->pipeline, flags->overrides, registry), registry);
      }};
  return command.add(flags->parameters());
}

}  // namespace stackpipe::cli
