
#include "core/files/temporary_folder.hpp"
#include "library/plan/trust.hpp"
#include "library/testing/pipeline_tests.hpp"

namespace stackpipe {
namespace {

std::string indented(std::string_view lines) {
  std::string text;
  while (!lines.empty()) text += fmt::format("         {}\n", take_until(lines, '\n'));
  return text;
}

void require_updatable(const PipelineTest& test, const Session& session) {
  const std::string& place = find_child(*test.declaration, "expect_file")->data().place;
  session.overrides.permissions.require_pipeline_write(test.expect_file, place);
  if (!session.settings.replaces_recordings)
    refuse_to_replace_recording(test.expect_file, place, {}, session.registry);
}

}  // namespace

Tools::Tested test_pipeline_file(const std::string& path, bool update, const Session& session) {
  const Layers layers = load_layers(path, session.overrides, session.registry);
  const TemporaryFolder scratch;
  const std::vector<PipelineTest> tests =
      prepare_tests(layers, session.overrides, scratch.path(), session.registry);
  if (update &&
      std::ranges::any_of(tests, [](const PipelineTest& test) { return test.expect_file.empty(); }) &&
      !layers.all.back().path.empty())
    session.overrides.permissions.require(path, "--update");
  std::string text = tests.empty() ? "no tests " + printable(path) + '\n' : "";
  std::vector<Update> updates;
  std::size_t failed = 0;
  for (const PipelineTest& test : tests) {
    const TestResult result = run_test(test, session.settings, session.registry);
    const bool is_updated = update && !result.complaint.empty() && result.stacks;
    if (is_updated) updates.push_back({&test, result.stacks.value_or("")});
    if (is_updated && !test.expect_file.empty()) require_updatable(test, session);
    failed += !result.complaint.empty() && !is_updated ? 1 : 0;
    text += fmt::format("{:9}{}: {}\n{}",
                        result.complaint.empty() ? "ok"
                        : is_updated             ? "updated"
                                                 : "FAILED",
                        printable(path), printable(test.name),
                        indented(result.warnings + (is_updated && !test.expected ? "" : result.complaint)));
  }
  update_expectations(layers.all.back(), tests, updates);
  return {text, tests.size(), failed, updates.size()};
}

}  // namespace stackpipe
