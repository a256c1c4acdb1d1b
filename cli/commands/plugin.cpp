#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/io/file.hpp"
#include "core/io/input.hpp"
#include "core/io/output.hpp"
#include "core/text/escape.hpp"
#include "library/registry.hpp"
#include "plugins/check/check.hpp"
#include "plugins/scaffold/scaffold.hpp"
#include "readers/declared/declared.hpp"

namespace stackpipe::cli {
namespace {

Command new_command() {
  const auto project = std::make_shared<scaffold::Project>();
  return {.name = "new",
          .summary = "Write a plugin's project into the new folder NAME, or a format into NAME.format.yaml",
          .parameters = {{.names = "NAME",
                          .help = "Of the plugin and its component",
                          .take = store_in(project->name),
                          .is_required = true},
                         {.names = "--kind",
                          .value = "KIND",
                          .help = "reader, filter or writer in C++, or format in YAML (default: reader)",
                          .take = store_in(project->kind),
                          .choices = {"reader", "filter", "writer", "format"}}},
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

const ReaderType& format_called(const std::string& target, const Registry& registry) {
  std::vector<const ReaderType*> found;
  std::vector<std::string> names;
  for (const ReaderType& type : registry.readers()) {
    if (!type.definition) continue;
    names.push_back(type.about.name);
    const LoadedPlugin* const plugin = registry.plugin(type.about.plugin);
    if (type.about.name == target || (plugin != nullptr && plugin->path == target)) found.push_back(&type);
  }
  if (found.size() > 1)
    throw UsageError(printable(target) + " has several formats; give it with --plugin, and name one");
  if (found.empty())
    throw UsageError("there is no declared format " + in_quotes(target) + "; " + suggest(target, names));
  return *found[0];
}

Command trace_command() {
  struct Flags : PluginFlags {
    std::string format;
    std::string input;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "trace",
      .summary = "Show how a declared format takes each line of a file",
      .parameters = {{.names = "FORMAT",
                      .help = "Its file or its name",
                      .take = store_in(flags->format),
                      .is_required = true,
                      .completion = Completion::files},
                     {.names = "INPUT",
                      .help = "The file (default: the format's sample)",
                      .take = store_in(flags->input),
                      .completion = Completion::files}},
      .run = [flags] {
        if (check::names_file(flags->format)) flags->given.push_back(flags->format);
        const Registry registry = flags->load();
        const ReaderType& format = format_called(flags->format, registry);
        Input input(flags->input, "",
                    flags->input.empty() ? std::optional<std::string_view>(format.sample) : std::nullopt);
        Output out("-", false);
        declared::trace_lines(*format.definition, input.text(), [&](std::string_view text) { out << text; });
        out.finish();
        return done;
      }};
  return command.add(flags->parameters());
}

}  // namespace

Command plugin_command() {
  return {.name = "plugin",
          .summary = "Start a plugin or a format, or test one",
          .subcommands = {new_command(), conformance_command(), trace_command()}};
}

}  // namespace stackpipe::cli
