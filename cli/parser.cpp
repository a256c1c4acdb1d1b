#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <stackpipe/tools.hpp>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::cli {
namespace {

std::string as_typed(const std::string& argument) { return argument.substr(0, argument.find('\0')); }

void declare(const Parameter& parameter, CLI::App& app) {
  if (!parameter.is_positional() && parameter.value.empty()) {
    app.add_flag_callback(
        parameter.names, [&] { parameter.take("true"); }, parameter.help);
    return;
  }
  const auto take_all = [&](const CLI::results_t& values) {
    for (const std::string& given : values) {
      const std::string value = as_typed(given);
      const auto& choices = parameter.choices;
      if (!choices.empty() && std::ranges::count(choices, value) == 0)
        throw UsageError(parameter.long_name() + " cannot be " + in_quotes(value) + "; " +
                         suggest(value, choices));
      parameter.take(value);
    }
    return true;
  };
  CLI::Option& option = *app.add_option(parameter.names, take_all, parameter.help);
  option.type_name(parameter.value)->required(parameter.is_required);
  // Left alone, CLI11 would let a repeated flag swallow the inputs after it.
  if (parameter.is_repeated) option.expected(1, -1)->allow_extra_args(parameter.is_positional());
}

/// Declaring the flags of every command would be a sixth of a short run, so only those that may be meant get
/// theirs.
void declare(const Command& command, const std::vector<std::string>& arguments, CLI::App& app) {
  app.require_subcommand(0, 1)->footer(command.footer);
  for (const Parameter& parameter : command.parameters) declare(parameter, app);
  for (const Command& subcommand : command.subcommands) {
    CLI::App& own = *app.add_subcommand(subcommand.name, subcommand.summary);
    if (std::ranges::count(arguments, subcommand.name) > 0) declare(subcommand, arguments, own);
  }
}

struct Chosen {
  const Command& command;
  const CLI::App& app;
};

Chosen innermost_chosen(const Command& command, const CLI::App& app) {
  for (const Command& subcommand : command.subcommands) {
    if (app.got_subcommand(subcommand.name))
      return innermost_chosen(subcommand, *app.get_subcommand(subcommand.name));
  }
  return {command, app};
}

/// Explains an unexpected argument and suggests a fix, which CLI11's own message does not.
std::string advice_on(const std::string& extra, const Command& command, const Command& program) {
  const std::string wrong = extra.substr(0, extra.find('='));
  if (wrong.starts_with('-')) {
    std::vector<std::string> valid;
    for (const Parameter& parameter : command.parameters) {
      if (!parameter.is_positional()) valid.push_back(parameter.long_name());
    }
    valid.emplace_back("--help");
    if (!command.run)
      return in_quotes(wrong) +
             " stands before the command; flags come after it, and --help lists the commands";
    std::vector<std::string> owners;
    for (const Command& other : program.subcommands) {
      if (std::ranges::count(other.parameters, wrong, &Parameter::long_name) > 0)
        owners.push_back(other.name);
    }
    if (!owners.empty())
      return fmt::format("{} has no flag {}, which belongs to {}", command.name, wrong,
                         list_in_words(owners, "and"));
    return "unknown flag " + in_quotes(wrong) + "; " + suggest(wrong, valid);
  }
  if (command.run) return "unexpected argument " + in_quotes(extra);
  return "unknown command " + in_quotes(wrong) + "; " + suggest(wrong, names_of(command.subcommands));
}

/// Refuses `--baseline old/1 old/2 new/1`, which is what a shell makes of `--baseline old/* new/1`.
void refuse_expanded_globs(const Chosen& chosen) {
  const std::vector<CLI::Option*>& order = chosen.app.parse_order();
  const auto is_input = [](const CLI::Option* option) { return option->get_name() == "INPUT"; };
  if (std::ranges::count_if(order, is_input) < 2) return;
  for (const Parameter& parameter : chosen.command.parameters) {
    for (std::size_t i = 0; parameter.takes_quoted_glob && i + 1 < order.size(); ++i) {
      if (order[i]->get_name() != parameter.long_name() || !is_input(order[i + 1])) continue;
      const std::string value = as_typed(order[i]->results().back());
      if (std::error_code ignored; !std::filesystem::is_regular_file(value, ignored)) continue;
      throw UsageError(
          fmt::format("{} takes only {}, and the files after that would be INPUTs; quote its glob, or put "
                      "the INPUTs before it",
                      parameter.long_name(), printable(value)));
    }
  }
}

/// CLI11 takes its arguments backwards, and would split `[a,b]` into a list. Appending a NUL, which no real
/// argument can contain, prevents that. `as_typed` removes the NUL again.
std::vector<std::string> arguments_for_cli11(int argc, const char* const* argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {
    std::string& argument = arguments.emplace_back(argv[i]);
    if (argument.ends_with(']')) argument += '\0';
  }
  return arguments;
}

}  // namespace

int parse_and_run(const Command& program, int argc, const char* const* argv) {
  CLI::App app(wrap(program.summary, 80), program.name);
  app.set_version_flag("--version", program.name + ' ' + version(), "Print the version and exit");
  std::vector<std::string> arguments = arguments_for_cli11(argc, argv);
  declare(program, arguments, app);
  try {
    app.parse(std::move(arguments));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    const bool is_before_command = !app.remaining(false).empty();
    throw UsageError(advice_on(as_typed(app.remaining(true).front()),
                               is_before_command ? program : innermost_chosen(program, app).command,
                               program));
  } catch (const CLI::ParseError& error) {
    throw UsageError(printable(error.what()) + "; see --help");
  }
  const Chosen chosen = innermost_chosen(program, app);
  if (!chosen.command.run) throw UsageError("give a command\n\n" + app.help());
  refuse_expanded_globs(chosen);
  return chosen.command.run();
}

}  // namespace stackpipe::cli
