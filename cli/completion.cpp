#include <fmt/format.h>

#include "cli/command.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::cli {
namespace {

/// A shell command that prints the components under those headings of `stackpipe list` that match the pattern
/// appended to it.
constexpr std::string_view lister =
    R"(stackpipe list 2>/dev/null | awk '/:$/ { on = $0 ~ kinds } on && /^ / { print $1 }' kinds=)";

/// Returns a shell command that prints a parameter's possible values, or "" for files and free text.
std::string words_for(const Parameter& parameter) {
  if (!parameter.choices.empty()) return fmt::format("printf '%s\\n' {}", fmt::join(parameter.choices, " "));
  constexpr std::array kinds{"", "", "readers", "filters", "writers", "ers"};
  const std::string kind = kinds.at(static_cast<std::size_t>(parameter.completion));
  return kind.empty() ? "" : "__stackpipe_list " + kind;
}

/// Calls `visit(command, the words that lead to it)`, for subcommands before their parents.
void for_each_command(const Command& command, const std::string& path,
                      const std::function<void(const Command&, const std::string&)>& visit) {
  for (const Command& subcommand : command.subcommands)
    for_each_command(subcommand, path + subcommand.name + ' ', visit);
  visit(command, path);
}

std::string names_of_subcommands(const Command& command) {
  std::string names;
  for (const Command& subcommand : command.subcommands) names += subcommand.name + ' ';
  return names;
}

std::string escaped_for_fish(std::string_view text) {
  return replaced(replaced(text, "\\", "\\\\"), "'", "\\'");
}

/// Returns a bash and zsh `case` that sets `choices`, and clears `files` where no file name can follow.
std::string choice_of_words(const Command& program) {
  std::string cases;
  for_each_command(program, "", [&](const Command& command, const std::string& path) {
    std::string flags = "--help";
    std::string by_previous;
    std::string otherwise = "files= choices='" + names_of_subcommands(command) + '\'';
    for (const Parameter& parameter : command.parameters) {
      const std::string words = words_for(parameter);
      const std::string action = parameter.completion == Completion::files ? ":"
                                 : words.empty()                           ? "files="
                                                 : "files= choices=$(" + words + ')';
      if (parameter.is_positional()) {
        otherwise = action;
        continue;
      }
      flags += ' ' + parameter.long_name();
      const std::string alias = parameter.short_name().empty() ? "" : " | " + parameter.short_name() + ":*";
      if (!parameter.value.empty())
        by_previous += fmt::format("        {}:*{}) {} ;;\n", parameter.long_name(), alias, action);
    }
    cases += fmt::format(
        "    '{}'*)\n      case $previous:$current in\n{}        *:-*) files= choices='{}' ;;\n        *) {} "
        ";;\n      esac ;;\n",
        path, by_previous, flags, otherwise);
  });
  return "  case $before in\n" + cases + "  esac\n";
}

}  // namespace

std::string bash_completion(const Command& program) {
  return fmt::format(R"sh(__stackpipe_list() {{ {}"$1"; }}
_stackpipe() {{
  local current=$2 previous=$3 before="${{COMP_WORDS[*]:1:COMP_CWORD-1}} " files=yes choices=
{}  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
  [[ -z $files ]] || compopt -o default
}}
complete -F _stackpipe stackpipe
)sh",
                     lister, choice_of_words(program));
}

std::string zsh_completion(const Command& program) {
  return fmt::format(R"sh(#compdef stackpipe
__stackpipe_list() {{ {}"$1"; }}
local current=$words[CURRENT] previous=$words[CURRENT-1] before="${{words[2,CURRENT-1]}} " files=yes choices=
{}if [[ -n $files ]]; then _files; else compadd -- ${{=choices}}; fi
)sh",
                     lister, choice_of_words(program));
}

std::string fish_completion(const Command& program) {
  std::string script = fmt::format(R"sh(function __stackpipe_list
  {}$argv[1]
end
function __stackpipe_after
  string match -q -- "$argv" (string join ' ' -- (commandline -opc)[2..] '')
end
complete -c stackpipe -f
)sh",
                                   lister);
  for_each_command(program, "", [&](const Command& command, const std::string& path) {
    const auto add = [&](const std::string& what, const std::string& help) {
      script += fmt::format("complete -c stackpipe -n '__stackpipe_after \"{}{}\"' {} -d '{}'\n", path,
                            command.run ? "*" : "", what, escaped_for_fish(help));
    };
    for (const Command& subcommand : command.subcommands) add("-a " + subcommand.name, subcommand.summary);
    for (const Parameter& parameter : command.parameters) {
      std::string what = parameter.is_positional() ? ""
                                                   : "-l " + parameter.long_name().substr(2) +
                                                         (parameter.value.empty() ? " " : " -r ");
      if (!parameter.short_name().empty()) what += "-s " + parameter.short_name().substr(1) + ' ';
      const std::string words = words_for(parameter);
      what += parameter.completion == Completion::files ? "-F"
              : words.empty()                           ? "-f"
                                                        : "-f -a '(" + escaped_for_fish(words) + ")'";
      add(what, parameter.help);
    }
  });
  return script;
}

}  // namespace stackpipe::cli
