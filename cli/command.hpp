// The one declaration of the command line. Parsing, --help, the man page and completion all come from it.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace stackpipe::cli {

enum ExitStatus { done = 0, run_failed = 1, bad_usage = 2, over_budget = 3 };

enum class Completion { nothing, files, readers, filters, writers, components };

struct Parameter {
  std::string names;    ///< "-o,--output", or "INPUT" for a positional argument.
  std::string value{};  ///< The value's placeholder in the help. Empty if the flag takes no value.
  std::string help;
  std::function<void(const std::string&)> take;  ///< Called for each value. It may throw a UsageError.
  bool is_required = false;
  bool is_repeated = false;
  Completion completion = Completion::nothing;
  std::vector<std::string> choices{};
  bool takes_quoted_glob = false;  ///< A glob that the shell expanded is refused, not split into INPUTs.

  [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
  [[nodiscard]] std::string long_name() const { return names.substr(names.find(',') + 1); }
  /// Returns a name such as "-o", or "" if the parameter has no short name.
  [[nodiscard]] std::string short_name() const { return names.substr(0, names.find(',') == 2 ? 2 : 0); }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters{};
  std::string footer{};
  std::function<int()> run{};  ///< Returns the exit status. Empty if the command has subcommands.
  std::vector<Command> subcommands{};

  Command& add(const std::vector<Parameter>& more) {
    parameters.insert(parameters.end(), more.begin(), more.end());
    return *this;
  }
};

inline auto store_in(std::string& target) {
  return [&target](const std::string& value) { target = value; };
}
inline auto append_to(std::vector<std::string>& target) {
  return [&target](const std::string& value) { target.push_back(value); };
}
inline auto switch_on(bool& target) {
  return [&target](const std::string& /*value*/) { target = true; };
}

/// Declares an option that is given at most once. For a positional argument, `value` is empty.
inline Parameter single(const std::string& names, const std::string& value, const std::string& help,
                        std::string& target, Completion completion = Completion::files) {
  return {.names = names, .value = value, .help = help, .take = store_in(target), .completion = completion};
}

/// Like `single`, for a parameter that may be given any number of times.
inline Parameter repeated(const std::string& names, const std::string& value, const std::string& help,
                          std::vector<std::string>& target, Completion completion = Completion::files) {
  Parameter parameter{names, value, help, append_to(target)};
  parameter.is_repeated = true;
  parameter.completion = completion;
  return parameter;
}

inline Parameter required(Parameter parameter) {
  parameter.is_required = true;
  return parameter;
}

/// Hands the arguments to the parameters, and runs the command that they name. Throws a UsageError.
int parse_and_run(const Command& program, int argc, const char* const* argv);

// Shell scripts that complete commands, flags, files and component names, including those of plugins.

std::string bash_completion(const Command& program);
std::string zsh_completion(const Command& program);
std::string fish_completion(const Command& program);

std::string man_page(const Command& program);

}  // namespace stackpipe::cli
