#include <fmt/core.h>

#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/error.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe::cli {
namespace {

struct TestFlags : RunFlags {
  std::vector<std::string> pipelines;
  bool updates = false;
};

}  // namespace

Command test_command() {
  const auto flags = std::make_shared<TestFlags>();
  Command command{.name = "test",
                  .summary = "Run the tests in pipeline files; it writes none of their outputs",
                  .parameters = {pipelines_parameter(flags->pipelines),
                                 {"--update", "", "Make each test that fails expect what it now gives",
                                  switch_on(flags->updates)},
                                 flags->var_parameter(),
                                 flags->force_parameter(),
                                 flags->allow_exec_parameter()},
                  .run = [flags] {
                    const Tools tools = flags->tools();
                    Tools::Tested counts;
                    const int status = worst_status_of(flags->pipelines, [&](const std::string& path) {
                      const Tools::Tested tested = tools.test(path, flags->updates);
                      print(tested.text);
                      counts = {"", counts.tests + tested.tests, counts.failed + tested.failed,
                                counts.updated + tested.updated};
                      return tested.failed == 0 ? done : run_failed;
                    });
                    if (counts.tests == 0 && status == done)
                      throw UsageError("there are no tests; list them under tests:");
                    if (counts.tests > 0)
                      print(fmt::format("{}, {} failed{}\n", count_of(counts.tests, "test"), counts.failed,
                                        flags->updates ? fmt::format(", {} updated", counts.updated) : ""));
                    return status;
                  }};
  return command.add(flags->permission_parameters()).add({flags->plugin_parameter()});
}

}  // namespace stackpipe::cli
