
#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/error.hpp"
#include "core/text/escape.hpp"

namespace stackpipe::cli {
namespace {

struct CheckFlags : RunFlags {
  std::vector<std::string> pipelines;

  bool prints = false;
};

int check(const std::string& path, bool prints, const Tools& tools) {
  const Tools::Checked checked = tools.check(path);
  for (const std::string& warning : checked.warnings) print_warning(warning);
  prints ? print(checked.yaml)
         : print_message("ok       " + printable(path) + ", with the pipeline hash " + checked.hash + '\n' +
                         checked.reach);
  return done;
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
                                 flags->var_parameter(),
                                 flags->set_parameter(),
                                 flags->baseline_parameter()},
                  .run = [flags] {
                    if (flags->prints && flags->pipelines.size() > 1)
                      throw UsageError("--print takes one pipeline");
                    const Tools tools = flags->tools();
                    return worst_status_of(flags->pipelines, [&](const std::string& path) {
                      return check(path, flags->prints, tools);
                    });
                  }};
  return command.add(flags->permission_parameters()).add({flags->plugin_parameter()});
}

}  // namespace stackpipe::cli
