#include <cstdio>

#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "cli/testing/pipeline_tests.hpp"
#include "cli/tools/printing.hpp"
#include "cli/tools/reach.hpp"
#include "core/config/pipeline_hash.hpp"
#include "core/engine/plan.hpp"
#include "core/engine/trust.hpp"
#include "core/io/file.hpp"
#include "core/text/escape.hpp"

namespace stackpipe::cli {
namespace {

struct CheckFlags : PluginFlags {
  std::vector<std::string> pipelines;
  Overrides overrides{.leaves_input_open = true};
  bool prints = false;
};

void check(const std::string& path, const CheckFlags& flags, const Registry& registry) {
  Layers layers = load_layers(path, flags.overrides, registry);
  check_tests(layers.all.back(), layers.mistakes);
  const Pipeline pipeline = resolve_pipeline(layers, flags.overrides, registry);
  layers.mistakes.attempt([&] {
    check_paths(pipeline, {});
    refuse_programs(pipeline, {.allows_exec = true});
    check_without_input(pipeline);
  });
  layers.mistakes.throw_if_any(layers.texts);
  std::string reach = describe_reach(pipeline);
  for (const PipelineTest& test : prepare_tests(layers, flags.overrides, "", registry)) {
    if (!test.expect_file.empty())
      reach += "  updates " + printable(test.expect_file) + ", under test --update\n";
  }
  for (const std::string& warning : pipeline.warnings)
    std::fputs(("warning  " + warning + '\n').c_str(), stderr);
  if (flags.prints) return File::standard_output().write(print_pipeline(pipeline));
  std::fputs(("ok       " + printable(path) + ", with the pipeline hash " + hash_of(pipeline, registry) +
              '\n' + reach)
                 .c_str(),
             stderr);
}

}  // namespace

Command check_command() {
  const auto flags = std::make_shared<CheckFlags>();
  Command command{.name = "check",
                  .summary = "Find all mistakes in pipeline files, without reading any input",
                  .parameters = {pipelines_parameter(flags->pipelines),
                                 {"--print", "",
                                  "Show the pipeline as one file, with all that it extends and its variables",
                                  switch_on(flags->prints)},
                                 var_parameter(flags->overrides),
                                 set_parameter(flags->overrides),
                                 baseline_parameter(flags->overrides)},
                  .run = [flags] {
                    if (flags->prints && flags->pipelines.size() > 1)
                      throw UsageError("--print takes one pipeline");
                    const Registry registry = flags->load();
                    return worst_status_of(flags->pipelines, [&](const std::string& path) {
                      check(path, *flags, registry);
                      return done;
                    });
                  }};
  return command.add(permission_parameters(flags->overrides)).add(flags->parameters());
}

}  // namespace stackpipe::cli
