// The commands that describe the program and its components.
#include <map>

#include "cli/command.hpp"
#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::cli {

Command list_command() {
  const auto plugins = std::make_shared<RunFlags>();
  return {.name = "list",
          .summary = "Name all readers, filters, writers and plugins",
          .parameters = {plugins->plugin_parameter()},
          .run = [plugins] {
            print(plugins->tools().list());
            return done;
          }};
}

Command explain_command() {
  struct Flags : RunFlags {
    std::string name;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{.name = "explain",
                  .summary = "Show a component's options, with an example",
                  .parameters = {required(single("NAME", "", "A name from 'stackpipe list'", flags->name,
                                                 Completion::components))},
                  .run = [flags] {
                    print(flags->tools().explain(flags->name));
                    return done;
                  }};
  return command.add({flags->plugin_parameter()});
}

Command schema_command() {
  const auto plugins = std::make_shared<RunFlags>();
  return {.name = "schema",
          .summary = "Print a JSON Schema of pipeline files, for editors",
          .parameters = {plugins->plugin_parameter()},
          .run = [plugins] {
            print(plugins->tools().schema());
            return done;
          }};
}

Command generate_command() {
  static const std::map<std::string, std::string (*)()> generators{
      {"man", [] { return man_page(program()); }},
      {"reference", [] { return RunFlags().tools().reference(); }},
      {"bash", [] { return bash_completion(program()); }},
      {"zsh", [] { return zsh_completion(program()); }},
      {"fish", [] { return fish_completion(program()); }}};
  std::vector<std::string> names;
  for (const auto& [name, generator] : generators) names.push_back(name);
  const auto what = std::make_shared<std::string>();
  return {.name = "generate",
          .summary = "Print the man page, the reference of all components, or a shell's completion script",
          .parameters = {{.names = "WHAT",
                          .help = list_in_words(names, "or"),
                          .take = store_in(*what),
                          .is_required = true,
                          .choices = names}},
          .run = [what] {
            print(generators.at(*what)());
            return done;
          }};
}

}  // namespace stackpipe::cli
