#include "library/conformance/trial.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/files/file.hpp"
#include "core/text/escape.hpp"
#include "library/run/run.hpp"

namespace stackpipe::check {
namespace {

void test_declaration(Trial& trial) {
  const About& about = *trial.subject.about;
  trial.test("describes itself and its options", [&] {
    expect(!about.summary.empty(), "it has no summary");
    expect(about.example == about.name || about.example.starts_with(about.name + ':'),
           "its example does not start with its name");
    for (const OptionSpec& option : about.options)
      expect(!option.help.empty(), "the option " + option.name + " has no help");
  });
}

}  // namespace

Trial::Outcome Trial::run(const Job& job) const {
  const auto section = [](const std::string& name, const std::vector<std::string>& entries) {
    std::string yaml = name + ":\n";
    for (const std::string& entry : entries) yaml += "- " + entry + '\n';
    return yaml;
  };
  Overrides overrides{.inputs = {folder_.path("input" + job.ending)}, .settings = {}};
  // An output may record which file it was made from, so unchanged input is not rewritten.
  if (!std::filesystem::exists(overrides.inputs[0]) || read_whole_file(overrides.inputs[0]) != job.input)
    write_whole_file(overrides.inputs[0], job.input);
  for (std::size_t i = 0; i < job.writers.size(); ++i)
    overrides.settings.push_back(fmt::format("writers.{0}.path={1}{0}", i, folder_.path("output")));
  std::string yaml =
      section("readers", {job.reader}) + section("filters", job.filters) + section("writers", job.writers);
  Pipeline pipeline = parse_pipeline(yaml, "its example", overrides, registry);
  if (const WriterStep& writer = pipeline.writers[0]; writer.needs().baseline == Needs::Baseline::required) {
    pipeline.readers.push_back(pipeline.readers[0]);
    pipeline.readers.back().is_baseline = true;
  }
  RunSettings settings = setup.settings;
  if (job.tune) job.tune(settings);
  Report report = run_pipeline(pipeline, settings, registry);
  return {read_whole_file(folder_.path("output0")), std::move(report)};
}

bool Trial::test(const std::string& claim, const std::function<void()>& body) {
  try {
    body();
    verdict.text += "  ok    " + claim + '\n';
    return true;
  } catch (const std::runtime_error& error) {
    verdict.text +=
        fmt::format("  FAIL  {}\n        {}\n", claim, replaced(error.what(), folder_.path(), ""));
    ++verdict.failures;
    return false;
  }
}

void expect(bool holds, const std::string& otherwise) {
  if (!holds) throw Failure(otherwise);
}

void expect_same(std::string_view expected, std::string_view actual) {
  for (std::size_t line = 1; expected != actual; ++line) {
    const std::string_view wanted = take_until(expected, '\n');
    const std::string_view got = take_until(actual, '\n');
    const auto shown = [](std::string_view text) {
      return text.empty() ? "nothing" : printable(text.substr(0, 300));
    };
    expect(wanted == got && !(expected.empty() && actual.empty()),
           fmt::format("line {} of the result was\n          {}\n        and is now\n          {}", line,
                       shown(wanted), shown(got)));
  }
}

Verdict check_all(const std::vector<Subject>& subjects, const Setup& setup, const Registry& registry) {
  Verdict all;
  for (const Subject& subject : subjects) {
    Trial trial(subject, setup, registry);
    test_declaration(trial);
    (subject.kind == "reader" ? test_reader : subject.kind == "filter" ? test_filter : test_writer)(trial);
    all.text += fmt::format("{} {}\n{}", subject.kind, subject.about->name, trial.verdict.text);
    all.failures += trial.verdict.failures;
  }
  all.text += fmt::format("{} checked, {}\n", count_of(subjects.size(), "component"),
                          count_of(all.failures, "failure"));
  return all;
}

}  // namespace stackpipe::check
