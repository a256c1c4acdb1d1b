#include <fstream>
#include <iostream>
#include <stackpipe/run.hpp>
#include <stackpipe/samples_to_trace.hpp>

namespace {

std::string first_line_of(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

bool reports_errors() {
  try {
    stackpipe::run_yaml("readers: [nothing]");
  } catch (const stackpipe::Error& error) {
    return error.exit_status() == 2;
  }
  return false;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const auto events = stackpipe::samples_to_trace({{7.5, {"main"}}, {9.2, {"main", "f"}}, {10.7, {"main"}}});
  std::ofstream("sizes.txt") << "12\tsrc/a.c\n";
  const stackpipe::RunResult result = stackpipe::run_yaml(
      "{plugins: [paths, gpu_memory], readers: [paths: sizes.txt], writers: [folded: sizes.folded]}",
      {.plugins = {argv[1]}});
  std::cout << result.summary;
  if (events.size() != 4 || result.samples != 1 || first_line_of("sizes.folded") != "src;a.c 12" ||
      !reports_errors())
    return 1;
  std::cout << "all is well\n";
}
