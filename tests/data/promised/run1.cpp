// A program that uses all of run.hpp as it was released.
#include <iostream>
#include <stackpipe/run.hpp>

int main(int, char** arguments) {
  const std::string folder = arguments[1];
  const stackpipe::RunOptions options{{folder + "/version1.folded"}, {"writers.0.path=out"}, {"depth=3"}, {}, 1, true, false, "."};
  const auto [samples, skipped_lines, is_over_budget, summary, report_json] = stackpipe::run_file(folder + "/version1.yaml", options);
  std::cout << samples << ' ' << skipped_lines << ' ' << is_over_budget << ' ' << summary.substr(0, 4) << ' ' << report_json[0];
  try {
    stackpipe::run_yaml("readers: [nothing]");
  } catch (const stackpipe::Error& error) {
    std::cout << ' ' << error.exit_status() << '\n';
  }
}
