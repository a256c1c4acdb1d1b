#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string slices(const std::string& input, const std::string& from = "samples={time_unit: us}") {
  std::string text;
  for (const Event& event : parse_trace(fold(input, from, "chrome"))) {
    if (event.phase == "X")
      text += fmt::format("{}{}@{}+{}", text.empty() ? "" : " ", event.name, event.ts, event.duration);
  }
  return text;
}

std::vector<std::string> names(Job job) {
  job.to = "chrome";
  std::vector<std::string> all;
  for (const Event& event : parse_trace(convert(job).output)) {
    if (event.phase == "M") all.push_back(event.track + ' ' + event.label);
  }
  return all;
}

TEST(ChromeWriter, EndsSlicesEarlyAndPutsParentsFirst) {
  EXPECT_EQ(
      slices(R"([{"ts": 0, "stack": ["m", "a"]}, {"ts": 10, "stack": ["m", "b"]}, {"ts": 20, "stack": []}])"),
      "b@10+9 m@0+19 a@0+9");
}

TEST(ChromeWriter, KeepsTheShortestSlicesInsideTheirParents) {
  EXPECT_EQ(slices(R"([{"ts": 0, "stack": ["m"]}, {"ts": 9, "stack": ["m", "a"]}, {"ts": 10, "stack": []}])"),
            "a@9+1 m@0+10");
  EXPECT_EQ(slices(R"([{"ts": 0, "stack": ["m"]}, {"ts": 9, "stack": ["m", "last"]}])"), "last@9+1 m@0+10");
}

TEST(ChromeWriter, SaysWhatItCannotShow) {
  const std::string input =
      R"([{"ts": -5.4, "stack": ["a"]}, {"ts": -5.2, "stack": ["Paint"]}, {"ts": 5, "stack": []}])";
  EXPECT_EQ(slices(input), "Paint()@0+9");
  EXPECT_THAT(convert({input, "samples={time_unit: us}", {}, "chrome"}).summary,
              AllOf(HasSubstr("leaves out 1 span shorter than 1 µs"), HasSubstr("moved 5 µs later"),
                    HasSubstr("Paint()")));
  EXPECT_THAT(spans({input, "samples={time_unit: us}"}), StartsWith("+a@-0.0000054 -a@-0.0000052 +Paint@"));
}

TEST(ChromeWriter, NamesTracksLastAndKeepsInputsApart) {
  const std::string perf =
      "old 7/7 1.000001: e:\n\t1 f\n\nio 7/9 1.000002: e:\n\t1 f\n\nnew 7/7 1.000003: e:\n\t1 f\n\n";
  EXPECT_THAT(names({perf}), ElementsAre("7/7 new", "7/7 new", "7/9 io"));
  EXPECT_THAT(names({.input = perf, .more_inputs = {perf}}),
              ElementsAre("1/1 in1: new (pid 7)", "7/7 in0: new", "7/7 new", "1/1 new (tid 7)", "7/9 io",
                          "1/2 io (tid 9)"));
}

TEST(ChromeWriter, KeepsTheNameOfAThreadWhoseIdItReplaces) {
  const std::string perf =
      "io 1/5 1.000001: e:\n\t1 f\n\nui 2/5 1.000002: e:\n\t1 g\n\nui 2/5 1.000012: e:\n\t1 g\n\n";
  const std::string trace = fold(perf, "perf", "chrome={events: begin-end}");
  EXPECT_THAT(trace, HasSubstr("ui (tid 5)"));
  EXPECT_THAT(fold(trace), AllOf(HasSubstr("ui;g "), Not(HasSubstr("tid"))));
}

TEST(Property, SlicesNestAndNeverTouch) {
  std::mt19937 random(14);
  const std::string input = json_samples([&] {
    std::vector<std::string> stacks;
    for (const Stack& stack : random_stacks(random, 500)) stacks.push_back(joined(stack));
    return stacks;
  }());
  std::vector<std::pair<std::int64_t, std::int64_t>> slices;
  for (const Event& event : parse_trace(fold(input, "samples={frequency: 1}", "chrome"))) {
    if (event.phase == "X")
      slices.emplace_back(std::stoll(event.ts), std::stoll(event.ts) + std::stoll(event.duration));
  }
  const std::string exact = spans({input, "samples={frequency: 1}"});
  ASSERT_EQ(std::ssize(slices), std::count(exact.begin(), exact.end(), '+'));
  std::stable_sort(slices.begin(), slices.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<std::int64_t> open_ends;
  for (const auto& [start, end] : slices) {
    while (!open_ends.empty() && open_ends.back() < start) open_ends.pop_back();
    ASSERT_TRUE(open_ends.empty() || end <= open_ends.back()) << start;
    open_ends.push_back(end);
  }
}

}  // namespace
}  // namespace stackpipe::test
