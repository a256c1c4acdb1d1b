#include "cli/program.hpp"
#include "cli/run_flags.hpp"

namespace stackpipe::cli {
namespace {

Command new_command() {
  struct Project {
    std::string name;
    std::string kind = "reader";
  };
  const auto project = std::make_shared<Project>();
  return {.name = "new",
          .summary = "Write a plugin's project into the new folder NAME, or a format into NAME.format.yaml",
          .parameters = {required(single("NAME", "", "Of the plugin and its component", project->name,
                                         Completion::nothing)),
                         {.names = "--kind",
                          .value = "KIND",
                          .help = "reader, filter or writer in C++, or format in YAML (default: reader)",
                          .take = store_in(project->kind),
                          .choices = {"reader", "filter", "writer", "format"}}},
          .run = [project] {
            print_message(new_plugin(project->name, project->kind));
            return done;
          }};
}

Command conformance_command() {
  struct Flags : RunFlags {
    std::vector<std::string> targets;
    std::string input;
  };
  const auto flags = std::make_shared<Flags>();
  const auto take_target = [&flags = *flags](const std::string& target) {
    flags.targets.push_back(target);
    if (names_plugin_file(target)) flags.options.plugins.push_back(target);
  };
  Command command{
      .name = "check",
      .summary = "Run the tests that every reader, filter and writer must pass",
      .parameters = {{.names = "TARGET",
                      .help = "A plugin's file or name, or a component as [KIND:]NAME[=YAML] (default: all)",
                      .take = take_target,
                      .is_repeated = true,
                      .completion = Completion::files},
                     single("--input", "FILE",
                            "A small input, in place of a reader's sample and of the profile for the others",
                            flags->input),
                     flags->allow_exec_parameter()},
      .run = [flags] {
        const Tools::Tested tested = flags->tools().test_components(flags->targets, flags->input);
        print(tested.text);
        return tested.failed == 0 ? done : run_failed;
      }};
  return command.add({flags->plugin_parameter()});
}

Command trace_command() {
  struct Flags : RunFlags {
    std::string format;
    std::string input;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "trace",
      .summary = "Show how a declared format takes each line of a file",
      .parameters = {required(single("FORMAT", "", "Its file or its name", flags->format)),
                     single("INPUT", "", "The file (default: the format's sample)", flags->input)},
      .run = [flags] {
        if (names_plugin_file(flags->format)) flags->options.plugins.push_back(flags->format);
        flags->tools().trace_format(flags->format, flags->input);
        return done;
      }};
  return command.add({flags->plugin_parameter()});
}

}  // namespace

Command plugin_command() {
  return {.name = "plugin",
          .summary = "Start a plugin or a format, or test one",
          .subcommands = {new_command(), conformance_command(), trace_command()}};
}

}  // namespace stackpipe::cli
