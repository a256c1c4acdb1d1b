#include "cli/program.hpp"

#include <cstdio>

#include "core/io/file.hpp"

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

int report_failure(const std::string& subject) {
  const auto complain = [&](const std::string& message, ExitStatus status) {
    std::fputs(("stackpipe: " + subject + (subject.empty() ? "" : ": ") + message + '\n').c_str(), stderr);
    return status;
  };
  try {
    throw;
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
