#include <fmt/core.h>

#include <random>

#include "core/files/file.hpp"
#include "library/conformance/trial.hpp"

namespace stackpipe::check {
namespace {

/// Three threads with labels, recursion, idle gaps and two metrics, in more samples than a batch holds.
std::string made_up_profile() {
  constexpr std::array names{"parse",  "render",        "std::vector<int>::push_back", "__retry", "worker_12",
                             "malloc", "handle_request"};
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every check must see the same.
  std::array<std::vector<std::string_view>, 3> stacks;
  std::string text = R"({"stackpipe": 1, "period": 0.001, "metrics": [{"name": "cpu", "unit": "ns"}]})"
                     "\n";
  for (std::size_t i = 0; i < 2500; ++i) {
    const std::size_t thread = random() % 16 == 0 ? 2 : i % 2;
    std::vector<std::string_view>& stack = stacks[thread];
    if (random() % 3 == 0 && !stack.empty()) stack.resize(random() % stack.size());
    if (random() % 2 == 0) stack.emplace_back(names[random() % names.size()]);
    text +=
        fmt::format(R"({{"ts": {}e-4, "thread": {{"name": "worker {}", "pid": 7, "tid": {}}}, "weight": {}, )"
                    R"("labels": {{"route": "/{}"}}, "stack": ["main")",
                    5 * i, thread, 7 + thread, 1'000'000 + i % 7, i % 5 == 0 ? "cart" : "pay");
    for (const std::string_view name : stack) text += fmt::format(R"(, "{}")", name);
    text += "]}\n";
  }
  return text;
}

constexpr std::string_view odd_profile = R"({"ts": 1, "stack": []}
{"ts": 2, "stack": ["", "<&\"'>;\n\t\u0000%s", "\udbff\udfff"], "thread": "a\nb", "count": 0.5}
{"ts": 2, "stack": ["main"], "labels": {"": ""}}
)";

/// Runs the tests that filters and writers share. `job` must include the component.
void test_consumer(Trial& trial, Trial::Job job, const std::function<void(const Trial::Outcome&)>& judge,
                   const std::string& claim) {
  job.input = trial.setup.input.empty() ? made_up_profile() : read_whole_file(trial.setup.input);
  Trial::Outcome plain;
  if (!trial.test("runs as in its example", [&] { plain = trial.run(job); })) return;
  trial.test(claim, [&] { judge(plain); });
  trial.test("gives the same however the work is shared out", [&] {
    Trial::Job strained = job;
    strained.tune = [](RunSettings& settings) {
      settings.jobs = 4;
      settings.chunk_size = 1000;
      settings.sums_held = settings.samples_held = 64;
    };
    expect_same(plain.output, trial.run(strained).output);
  });
  trial.test("gives the same when it gets more than it asks for: order, times and labels", [&] {
    Trial::Job beside = job;
    beside.writers.emplace_back("samples");
    // Otherwise a writer that needs no order would get sums.
    beside.tune = [](RunSettings& settings) { settings.sums_held = 1; };
    expect_same(plain.output, trial.run(beside).output);
  });
  trial.test("takes empty stacks, odd names and fractions", [&] {
    job.input = odd_profile;
    try {
      static_cast<void>(trial.run(job));
    } catch (const UsageError&) {
      // Its example may ask for a metric that this input lacks.
    }
  });
}

}  // namespace

void test_filter(Trial& trial) {
  const auto judge = [](const Trial::Outcome& outcome) {
    Value written;
    for (std::string_view rest = outcome.output; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      written += Value::from_billionths(parse_decimal(take_last_word(line)).value_or(Decimal{}).billionths);
    }
    const Report::FilterEffect& effect = outcome.report.filters[0];
    // A filter that emits samples may add to the total, and the user is then warned.
    const bool has_added =
        std::ranges::any_of(outcome.report.notes.warnings, [&](const std::string& warning) {
          return warning.starts_with("the filter " + effect.name + " added ");
        });
    expect(written + effect.value_dropped == effect.value_in || (has_added && written > effect.value_in),
           fmt::format("it got {}, dropped {} and passed on {}", effect.value_in.to_string(),
                       effect.value_dropped.to_string(), written.to_string()));
  };
  test_consumer(trial, {.filters = {trial.subject.entry}, .writers = {"folded"}}, judge,
                "passes on all that it does not drop, and no more without a warning");
}

void test_writer(Trial& trial) {
  const auto judge = [](const Trial::Outcome& outcome) {
    expect(!outcome.output.empty(), "its output is empty");
  };
  test_consumer(trial, {.writers = {trial.subject.entry}}, judge, "writes something");
}

}  // namespace stackpipe::check
