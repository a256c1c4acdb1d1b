// The `tests` of a pipeline file.
#pragma once

#include "library/plan/settings.hpp"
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

}  // namespace stackpipe
