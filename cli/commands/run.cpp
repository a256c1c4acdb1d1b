#include <fmt/core.h>

#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe::cli {
namespace {

struct PipelineFlags : RunFlags {
  std::string pipeline;
  bool is_each = false;
};

int run_for_each_input(const PipelineFlags& flags) {
  std::size_t runs = 0;
  std::vector<std::string> failed;
  std::vector<std::string> over;
  flags.tools().run_each(flags.pipeline, [&](const Tools::Outcome& outcome) {
    const std::string name = printable(outcome.input);
    ++runs;
    if (!outcome.failure) {
      const std::string& summary = outcome.result.summary;
      if (!summary.empty()) print_message((flags.options.quiet ? name + ":\n" : "") + summary);
      if (outcome.result.is_over_budget) over.push_back(name);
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
  if (!flags.options.quiet || !failed.empty() || !over.empty()) print_message(verdict);
  return !failed.empty() ? run_failed : !over.empty() ? over_budget : done;
}

}  // namespace

Command run_command() {
  const auto flags = std::make_shared<PipelineFlags>();
  Command command{
      .name = "run",
      .summary = "Run a pipeline file",
      .parameters =
          {required(single("PIPELINE", "", "A YAML file of readers, filters and writers, or a preset",
                           flags->pipeline)),
           flags->inputs("Read these in place of the first reader's path"),
           flags->baseline_parameter(),
           repeated("-o,--output", "PATH",
                    "Write here with the pipeline's writer for this ending, or with a new one",
                    flags->options.outputs),
           {"--each", "", "Run once for each input, side by side", switch_on(flags->is_each)},
           flags->var_parameter(),
           single("--pieces", "FILE", "Read these lines of 'stackpipe split' in place of all readers' paths",
                  flags->options.pieces),
           {"--all-labels", "", "Keep all labels in a partial result of pieces, and not only those in use",
            switch_on(flags->options.all_labels)},
           {"--keep-paths", "", "Keep the inputs' paths and the text of skipped lines in a partial result",
            switch_on(flags->options.keep_paths)}},
      .run = [flags] {
        if (flags->is_each) return run_for_each_input(*flags);
        return flags->execute([&](const Tools& tools) { return tools.run(flags->pipeline); });
      }};
  return command.add(flags->parameters());
}

}  // namespace stackpipe::cli
