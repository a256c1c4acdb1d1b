#include "cli/program.hpp"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>

#include "cli/commands.hpp"
#include "core/io/file.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

using cli::bad_usage, cli::done, cli::run_failed;

struct Arguments {
  std::string pipeline;
  std::string component;
  Conversion conversion;
  cli::RunFlags flags;
  std::map<std::string, std::string> top_options;
  int status = done;
};

/// Each use takes one value as it stands. Left alone, CLI11 would swallow the inputs after it.
void add_repeated(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                  const std::string& type, const std::string& help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_run_flags(CLI::App& command, cli::RunFlags& flags) {
  RunSettings& settings = flags.settings;
  add_repeated(command, "--set", flags.overrides.settings, "PATH=VALUE",
               "Change an option: writers.0.title=X");
  command.add_option("-j,--jobs", settings.jobs, "Threads to read with (default: all usable cores)")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
  command.add_flag("--strict", settings.strict, "Fail at the first malformed line");
  command.add_flag("-q,--quiet", flags.quiet, "Print only what was lost or may mislead");
  command.add_option("--temp-dir", settings.temp_dir, "Where to spool samples (default: $TMPDIR or /tmp)")
      ->type_name("FOLDER");
  command.add_option("--report", settings.report_path, "Write the summary as JSON")->type_name("FILE");
  CLI::Option* const checkpoint = command
                                      .add_option("--checkpoint", settings.checkpoint_path,
                                                  "Save progress here; the same command resumes from it")
                                      ->type_name("FILE");
  const auto set_interval = [&settings](const std::string& text) {
    const auto interval = parse_duration(text);
    if (!interval)
      throw UsageError("--checkpoint-every must be a duration such as 30s or 50ms, not " + in_quotes(text));
    settings.checkpoint_interval = std::chrono::nanoseconds(*interval);
  };
  command
      .add_option_function<std::string>("--checkpoint-every", set_interval,
                                        "How often to save (default: 30s)")
      ->type_name("DURATION")
      ->needs(checkpoint);
}

void add_inputs(CLI::App& command, cli::RunFlags& flags, const std::string& help) {
  command.add_option("INPUT", flags.overrides.inputs, help)->type_name("");
}

void add_reading_flags(CLI::App& command, Conversion& conversion) {
  command.add_option("--from", conversion.from, "The reader (default: auto)")->type_name("C");
  add_repeated(command, "--filter", conversion.filters, "C", "A filter; they apply in order");
  command.footer("C is a component: NAME or NAME=YAML, such as min_count=3 or 'chrome={events: begin-end}'.");
}

void make_conversion(CLI::App& command, Arguments& given, const Registry& registry) {
  Conversion& conversion = given.conversion;
  add_reading_flags(command, conversion);
  command.add_option("--to", conversion.to, "The writer (default: by -o's ending, else folded)")
      ->type_name("C");
  add_repeated(command, "-o,--output", conversion.outputs, "PATH",
               "A file to write: .svg, .json, .folded, .jsonl, .csv or .md");
  add_run_flags(command, given.flags);
  command.callback([&] { given.status = cli::convert(given.conversion, given.flags, registry); });
}

void declare_top(CLI::App& app, Arguments& given, const Registry& registry) {
  CLI::App& top = *app.add_subcommand("top", "List the functions that cost most");
  add_inputs(top, given.flags, "Profiles to read and merge (default: standard input)");
  const auto add = [&](const std::string& flags, const std::string& option, const std::string& help) {
    top.add_option_function<std::string>(
           flags, [&given, option](const std::string& value) { given.top_options[option] = value; }, help)
        ->type_name("X");
  };
  add("-n,--limit", "limit", "How many to list; 0 for all (default: 20)");
  add("--sort", "sort", "self, total or per_call");
  add("--format", "format", "table, csv, markdown or json");
  add("--metric", "metric", "The metric, in place of the input's default");
  add("-o,--output", "path", "A file to write");
  top.add_flag_callback(
      "--by-thread", [&] { given.top_options["by_thread"] = "true"; }, "Keep threads apart");
  add_reading_flags(top, given.conversion);
  add_run_flags(top, given.flags);
  top.callback([&] { given.status = cli::top(given.conversion, given.top_options, given.flags, registry); });
}

void declare_commands(CLI::App& app, Arguments& given, const Registry& registry) {
  CLI::App& run = *app.add_subcommand("run", "Run a pipeline file");
  run.add_option("PIPELINE", given.pipeline, "A YAML file of readers, filters and writers")
      ->type_name("")
      ->required();
  add_inputs(run, given.flags, "Read these in place of the first reader's path");
  add_run_flags(run, given.flags);
  run.callback([&] { given.status = cli::run(given.pipeline, given.flags, registry); });

  CLI::App& convert = *app.add_subcommand("convert", "Convert profiles without a pipeline file");
  add_inputs(convert, given.flags, "Profiles to read and merge (default: standard input)");
  make_conversion(convert, given, registry);

  declare_top(app, given, registry);

  CLI::App& diff =
      *app.add_subcommand("diff", "Compare two profiles, as a flame graph, a table or folded stacks");
  diff.add_option("BEFORE", given.conversion.baseline, "The baseline: a profile or a quoted glob")
      ->type_name("")
      ->required();
  diff.add_option("AFTER", given.flags.overrides.inputs, "What is compared with it")
      ->type_name("")
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
  make_conversion(diff, given, registry);

  app.add_subcommand("list", "Name all readers, filters and writers")->callback([&] { cli::list(registry); });

  CLI::App& explain = *app.add_subcommand("explain", "Show a component's options, with an example");
  explain.add_option("NAME", given.component, "A name from 'stackpipe list'")->type_name("")->required();
  explain.callback([&] { cli::explain(given.component, registry); });
}

/// CLI11 only says that an argument was not expected.
std::string advice_on_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(true);
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const std::string wrong = extras.front().substr(0, extras.front().find('='));
  std::vector<std::string> valid;
  if (wrong.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) valid.push_back("--" + name);
    }
    return "unknown flag " + in_quotes(wrong) + "; " + suggest(wrong, valid);
  }
  if (&command != &app) return "unexpected argument " + in_quotes(extras.front());
  for (const CLI::App* other : app.get_subcommands({})) valid.push_back(other->get_name());
  return "unknown command " + in_quotes(wrong) + "; " + suggest(wrong, valid);
}

/// CLI11 takes its arguments backwards, and would split `[a,b]`, which can only be a file's name here.
std::vector<std::string> arguments_for_cli11(int argc, const char* const* argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {
    std::string& argument = arguments.emplace_back(argv[i]);
    if (argument.starts_with('[') && argument.ends_with(']')) argument.insert(0, "./");
  }
  return arguments;
}

int parse_and_run(int argc, const char* const* argv, const Registry& registry) {
  CLI::App app(
      "Converts profiles: reads perf, pprof or folded stacks, cleans them, and writes\nflame graphs, "
      "timelines or folded stacks.\n",
      "stackpipe");
  app.set_version_flag("--version", "stackpipe " STACKPIPE_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  app.footer(
      "Example:\n  perf script | stackpipe convert -o flame.svg -o trace.json\n\n"
      "Exit status: 0 done, 1 the run failed, 2 bad command line or pipeline, 3 over budget.");
  Arguments given;
  declare_commands(app, given, registry);
  try {
    app.parse(arguments_for_cli11(argc, argv));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    throw UsageError(advice_on_extras(app));
  } catch (const CLI::ParseError& error) {
    throw UsageError(printable(error.what()) + "; see --help");
  }
  if (app.get_subcommands().empty()) throw UsageError("give a command\n\n" + app.help());
  return given.status;
}

int complain(const std::string& message, cli::ExitStatus status) {
  std::fputs(("stackpipe: " + message + '\n').c_str(), stderr);
  return status;
}

}  // namespace

int run_program(int argc, const char* const* argv, const std::function<void(Registry&)>& extend) {
  // Both come back as errors from write(), where they can be told apart and explained.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return parse_and_run(argc, argv, make_registry(extend));
  } catch (const ClosedPipe&) {
    return done;
  } catch (const UsageError& error) {
    return complain(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", run_failed);
  } catch (const std::exception& error) {
    return complain(error.what(), run_failed);
  }
}

}  // namespace stackpipe
