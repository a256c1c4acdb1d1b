// The `tests` of a pipeline file.
#pragma once

#include <stackpipe/tools.hpp>
#include <string>
#include <string_view>

#include "library/plan/settings.hpp"
#include "library/session.hpp"
#include "pipeline/pipeline.hpp"
namespace stackpipe {

struct PipelineTest {
  std::string name;
  const Tree* declaration;
  std::optional<std::string> input{};  ///< The input's text, if it is given inline.
  std::optional<std::string> expected{};
  std::string expect_file{};
  Pipeline pipeline{};  ///< The first reader, the filters, and folded stacks into the scratch folder.
};

/// Notes what is wrong with how a file's tests are written.
void check_tests(const Layer& layer, Mistakes& mistakes);

/// Returns the tests of the last layer; they are not inherited. Throws a UsageError with all mistakes.
/// `scratch` is a folder with a trailing slash.
std::vector<PipelineTest> prepare_tests(const Layers& layers, const Overrides& overrides,
                                        const std::string& scratch, const Registry& registry);

struct TestResult {
  std::optional<std::string> stacks;  ///< Nothing if the run failed.
  std::string complaint;              ///< Lines that explain the failure. Empty if the test passed.
  std::string warnings{};
};

TestResult run_test(const PipelineTest& test, const RunSettings& settings, const Registry& registry);

/// Lists how two sets of folded stacks differ, or returns "". Order and spacing are ignored.
std::string stack_difference(std::string_view expected, std::string_view actual);

struct Update {
  const PipelineTest* test;
  std::string stacks;
};

/// Makes each test expect its stacks: in its `expect_file`, or in the pipeline file, all the rest of which
/// stays as it is. Throws a RunError, and then changes nothing, where that cannot be done safely.
void update_expectations(const Layer& layer, const std::vector<PipelineTest>& all,
                         const std::vector<Update>& updates);

/// See `Tools::test`.
Tools::Tested test_pipeline_file(const std::string& path, bool update, const Session& session);

}  // namespace stackpipe
