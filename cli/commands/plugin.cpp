#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/io/file.hpp"
#include "library/registry.hpp"
#include "plugins/check/check.hpp"
#include "plugins/scaffold/scaffold.hpp"

namespace stackpipe::cli {
namespace {

Command new_command() {
  const auto project = std::make_shared<scaffold::Project>();
  return {.name = "new",
          .summary = "Write a plugin's project into the new folder NAME",
          .parameters = {{.names = "NAME",
                          .help = "Of the plugin and its component",
                          .take = store_in(project->name),
                          .is_required = true},
                         {.names = "--kind",
                          .value = "KIND",
                          .help = "reader, filter or writer (default: reader)",
                          .take = store_in(project->kind),
                          .choices = {"reader", "filter", "writer"}}},
          .run = [project] {
            project->program_folder = std::filesystem::canonical("/proc/self/exe").parent_path();
            std::fputs(scaffold::write_project(*project, make_registry()).c_str(), stderr);
            return done;
          }};
}

Command conformance_command() {
  struct Flags : PluginFlags {
    std::vector<std::string> targets;
    check::Setup setup;
  };
  const auto flags = std::make_shared<Flags>();
  const auto take_target = [&flags = *flags](const std::string& target) {
    flags.targets.push_back(target);
    if (check::names_file(target)) flags.given.push_back(target);
  };
  Command command{
      .name = "check",
      .summary = "Run the tests that every reader, filter and writer must pass",
      .parameters = {{.names = "TARGET",
                      .help = "A plugin's file or name, or a component as [KIND:]NAME[=YAML] (default: all)",
                      .take = take_target,
                      .is_repeated = true,
                      .completion = Completion::files},
                     {.names = "--input",
                      .value = "FILE",
                      .help =
                          "A small input, in place of a reader's sample and of the profile for the others",
                      .take = store_in(flags->setup.input),
                      .completion = Completion::files},
                     allow_exec_parameter(flags->setup.settings)},
      .run = [flags] {
        const Registry registry = flags->load();
        const check::Verdict verdict = check::check_all(
            check::subjects_named(flags->targets, flags->setup, registry), flags->setup, registry);
        File::standard_output().write(verdict.text);
        return verdict.failures == 0 ? done : run_failed;
      }};
  return command.add(flags->parameters());
}

}  // namespace

Command plugin_command() {
  return {.name = "plugin",
          .summary = "Start a plugin, or test one",
          .subcommands = {new_command(), conformance_command()}};
}

}  // namespace stackpipe::cli
