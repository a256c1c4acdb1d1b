#pragma once

#include "core/files/temporary_folder.hpp"
#include "core/report/report.hpp"
#include "library/conformance/check.hpp"

namespace stackpipe::check {

/// A component did not do what a test asks of it.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs pipelines around one component, and notes how each test went.
class Trial {
 public:
  Trial(const Subject& subject, const Setup& setup, const Registry& registry)
      : subject(subject), setup(setup), registry(registry) {}

  struct Job {
    std::string input;
    std::string reader = "auto";
    std::vector<std::string> filters{};
    std::vector<std::string> writers{"samples"};  ///< The first writer's output is the result.
    std::function<void(RunSettings&)> tune{};
    std::string ending{};  ///< The input file's ending, which selects its compression.
  };

  struct Outcome {
    std::string output;
    Report report;
  };

  [[nodiscard]] Outcome run(const Job& job) const;

  /// Runs `body` and records the result. Returns false if it throws.
  bool test(const std::string& claim, const std::function<void()>& body);

  const Subject& subject;
  const Setup& setup;
  const Registry& registry;
  Verdict verdict;

 private:
  TemporaryFolder folder_;
};

void expect(bool holds, const std::string& otherwise);

/// Throws a Failure that shows the first line that differs.
void expect_same(std::string_view expected, std::string_view actual);

void test_reader(Trial& trial);
void test_filter(Trial& trial);
void test_writer(Trial& trial);

}  // namespace stackpipe::check
