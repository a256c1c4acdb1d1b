#include <map>

#include "cli/completion.hpp"
#include "cli/man_page.hpp"
#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::cli {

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
