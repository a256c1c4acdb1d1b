#include <csignal>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  // With these signals ignored, write() fails instead, and its error can be explained to the user.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return parse_and_run(stackpipe::cli::program(), argc, argv);
  } catch (const std::exception&) {
    return stackpipe::cli::report_failure();
  }
}
