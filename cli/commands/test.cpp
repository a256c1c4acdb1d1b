#include <fmt/core.h>

#include <cstdio>

#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "cli/testing/updating.hpp"
#include "core/engine/recordings.hpp"
#include "core/io/file.hpp"
#include "core/io/temporary_folder.hpp"
#include "core/text/escape.hpp"

namespace stackpipe::cli {
namespace {

struct TestFlags : RunFlags {
  std::vector<std::string> pipelines;
  bool updates = false;
};

struct Counts {
  std::size_t all = 0;
  std::size_t failed = 0;
  std::size_t updated = 0;
};

std::string indented(std::string_view lines) {
  std::string text;
  while (!lines.empty()) text += fmt::format("         {}\n", take_until(lines, '\n'));
  return text;
}

void require_updatable(const PipelineTest& test, const TestFlags& flags, const Registry& registry) {
  const std::string& place = find_child(*test.declaration, "expect_file")->data().place;
  flags.overrides.permissions.require_pipeline_write(test.expect_file, place);
  if (!flags.settings.replaces_recordings) refuse_to_replace_recording(test.expect_file, place, {}, registry);
}

int test(const std::string& path, const TestFlags& flags, const Registry& registry, Counts& counts) {
  const Layers layers = load_layers(path, flags.overrides, registry);
  const TemporaryFolder scratch;
  const std::vector<PipelineTest> tests = prepare_tests(layers, flags.overrides, scratch.path(), registry);
  if (flags.updates &&
      std::ranges::any_of(tests, [](const PipelineTest& test) { return test.expect_file.empty(); }) &&
      !layers.all.back().path.empty())
    flags.overrides.permissions.require(path, "--update");
  std::string text = tests.empty() ? "no tests " + printable(path) + '\n' : "";
  std::vector<Update> updates;
  std::size_t failed = 0;
  for (const PipelineTest& test : tests) {
    const TestResult result = run_test(test, flags.settings, registry);
    const bool is_updated = flags.updates && !result.complaint.empty() && result.stacks;
    if (is_updated) updates.push_back({&test, result.stacks.value_or("")});
    if (is_updated && !test.expect_file.empty()) require_updatable(test, flags, registry);
    failed += !result.complaint.empty() && !is_updated ? 1 : 0;
    text += fmt::format("{:9}{}: {}\n{}",
                        result.complaint.empty() ? "ok"
                        : is_updated             ? "updated"
                                                 : "FAILED",
                        printable(path), printable(test.name),
                        indented(result.warnings + (is_updated && !test.expected ? "" : result.complaint)));
  }
  update_expectations(layers.all.back(), tests, updates);
  counts = {counts.all + tests.size(), counts.failed + failed, counts.updated + updates.size()};
  File::standard_output().write(text);
  return failed == 0 ? done : run_failed;
}

}  // namespace

Command test_command() {
  const auto flags = std::make_shared<TestFlags>();
  Command command{.name = "test",
                  .summary = "Run the tests in pipeline files; it writes none of their outputs",
                  .parameters = {pipelines_parameter(flags->pipelines),
                                 {"--update", "", "Make each test that fails expect what it now gives",
                                  switch_on(flags->updates)},
                                 var_parameter(flags->overrides),
                                 force_parameter(flags->settings),
                                 allow_exec_parameter(flags->settings)},
                  .run = [flags] {
                    const Registry registry = flags->plugins.load();
                    Counts counts;
                    const int status = worst_status_of(flags->pipelines, [&](const std::string& path) {
                      return test(path, *flags, registry, counts);
                    });
                    if (counts.all == 0 && status == done)
                      throw UsageError("there are no tests; list them under tests:");
                    if (counts.all > 0)
                      File::standard_output().write(
                          fmt::format("{}, {} failed{}\n", count_of(counts.all, "test"), counts.failed,
                                      flags->updates ? fmt::format(", {} updated", counts.updated) : ""));
                    return status;
                  }};
  return command.add(permission_parameters(flags->overrides)).add(flags->plugins.parameters());
}

}  // namespace stackpipe::cli
