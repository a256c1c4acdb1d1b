#include <csignal>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  // Both come back as errors from write(), where they can be told apart and explained.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return parse_and_run(stackpipe::cli::program(), argc, argv);
  } catch (const std::exception&) {
    return stackpipe::cli::report_failure();
  }
}
