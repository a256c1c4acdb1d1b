#include "cli/program.hpp"

#include <cstdio>
#include <stackpipe/control.hpp>

#include "core/files/file.hpp"

namespace stackpipe::cli {

Command program() {
  return {.name = "stackpipe",
          .summary =
              "Converts profiles: reads perf, pprof, folded stacks and others, cleans them, and writes flame "
              "graphs, timelines or tables.",
          .footer =
              "Example:\n  perf script | stackpipe convert -o flame.svg -o trace.json\n\n"
              "Exit status: 0 done, 1 the run failed, 2 bad command line or pipeline, 3 over budget.",
          .subcommands = {run_command(), convert_command(), top_command(), diff_command(), init_command(),
                          check_command(), test_command(), list_command(), explain_command(),
                          schema_command(), split_command(), plugin_command(), generate_command()}};
}

void print(std::string_view text) { File::standard_output().write(text); }
void print_message(const std::string& text) { std::fputs(text.c_str(), stderr); }
void print_warning(const std::string& text) { print_message("warning  " + text + '\n'); }

int report_failure(const std::string& subject) {
  const auto complain = [&](const std::string& message, int status) {
    print_message("stackpipe: " + subject + (subject.empty() ? "" : ": ") + message + '\n');
    return status;
  };
  try {
    throw;
  } catch (const ClosedPipe&) {
    return done;
  } catch (const OutputClosed&) {
    return done;
  } catch (const Error& error) {
    return complain(error.what(), error.exit_status());
  } catch (const UsageError& error) {
    return complain(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", run_failed);
  } catch (const std::exception& error) {
    return complain(error.what(), run_failed);
  }
}

int worst_status_of(const std::vector<std::string>& paths,
                    const std::function<int(const std::string&)>& work) {
  int worst = done;
  for (const std::string& path : paths) {
    try {
      worst = std::max(worst, work(path));
    } catch (const std::runtime_error&) {
      worst = std::max(worst, report_failure());
    }
  }
  return worst;
}

}  // namespace stackpipe::cli
