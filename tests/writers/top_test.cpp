#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "readers/json/parser.hpp"
#include "tests/support/support.hpp"
#include "writers/top/statistics.hpp"

namespace stackpipe::test {
namespace {

/// For each function, its name and the figures under `keys`.
std::vector<std::string> rows(Job job, const std::vector<std::string>& keys,
                              const std::string& options = "") {
  job.to = "top={format: json, " + options + '}';
  JsonParser parser;
  std::vector<std::string> all;
  for (const JsonValue& function : *parser.parse(convert(job).output)->find("functions")) {
    std::string& row = all.emplace_back(function.find("name")->text);
    for (const std::string& key : keys)
      row += ' ' + std::string(function.find(key) != nullptr ? function.find(key)->text : "-");
  }
  return all;
}

const std::string ten = "main;parse 3\nmain;work 1\nmain;work;hash 4\nmain;work;work 1\nmain 1\n";

TEST(TopOfBytes, SaysThatItsIntervalIsOfTime) {
  const std::string input =
      R"({"stackpipe":1,"time_unit":"ms","period":10,"metrics":[{"name":"cpu","unit":"ns"},{"name":"alloc","unit":"bytes"}]})"
      "\n"
      R"({"ts":0,"stack":["a"],"weight":[10000000,500]})"
      "\n";
  EXPECT_THAT(fold(input, "samples", "top={metric: alloc}"), HasSubstr("self time, 95% sure"));
  EXPECT_THAT(fold(input, "samples", "top={metric: cpu}"), HasSubstr("self, 95% sure"));
}

TEST(TopOfDeepStacks, CountsEachFunctionOnceInASample) {
  std::mt19937 random(4);
  std::string input;
  std::string stack = "main";
  for (int i = 0; i < 700; ++i) {
    stack += fmt::format(";f{}", random() % 300);
    if (i % 7 == 0) input += fmt::format("{};leaf{} {}\n", stack, i % 3, 1 + random() % 9);
  }
  // The option by walks every stack, however deep.
  const std::string walked = fold(input, "folded", "top={limit: 0, format: csv, by: input}");
  const std::string table = fold(input, "folded", "top={limit: 0, format: csv}");
  ASSERT_GT(std::ranges::count(table, '\n'), 200);
  for (std::string_view rest = table; !rest.empty();)
    EXPECT_THAT(walked, HasSubstr(std::string(take_until(rest, '\n')) + ','));
}

TEST(Top, CountsAFunctionOnceASample) {
  EXPECT_THAT(rows({ten, "folded={frequency: 100}"}, {"self", "total", "total_seconds"}),
              ElementsAre("hash 4 4 0.04", "parse 3 3 0.03", "work 2 6 0.06", "main 1 10 0.1"));
  EXPECT_THAT(rows({ten}, {"total", "total_seconds"}, "sort: total, limit: 2"),
              ElementsAre("main 10 -", "work 6 -"));
}

TEST(Top, CountsOnceInDeepRecursionToo) {
  const std::string deep = "m;" + repeated("a;b;", 400) + "rare;" + repeated("a;b;", 400);
  EXPECT_THAT(rows({deep + "x 1\n" + deep + "a 2\n"}, {"self", "total"}),
              ElementsAre("a 2 3", "x 1 1", "b 0 3", "m 0 3", "rare 0 3"));
}

TEST(Top, GivesNoTimeOrIntervalThatItCannotKnow) {
  EXPECT_THAT(fold(data("perf/two-events-terms.perf"), "auto", "top={format: json}"),
              AllOf(Not(HasSubstr("seconds")), HasSubstr("ci95")));
  EXPECT_THAT(fold(data("pprof/cpu.traces.txt"), "auto", "top={format: json}"),
              AllOf(HasSubstr("self_seconds"), Not(HasSubstr("ci95"))));
  EXPECT_THAT(fold(data("folded/stackcollapse-perf.folded"), "auto", "top={format: json}"),
              Not(HasSubstr("ci95")));
  EXPECT_THAT(failure_of({ten, "auto", {}, "top={sort: per_call}"}), HasSubstr("needs a log of calls"));
}

TEST(Top, CountsCallsAfterAnyFilter) {
  const std::string log = "m 0 b\nf 0 b\nf 10 b\nf 30 e\nf 50 e\nf 50 b\nx 60 b\nx 70 e\nf 80 e\nm 90 e\n";
  EXPECT_THAT(rows({log}, {"total", "calls"}, "sort: per_call"), ElementsAre("m 90 1", "f 80 3", "x 10 1"));
  EXPECT_THAT(rows({log, "auto", {"ignore=x"}}, {"total", "calls"}), ElementsAre("f 70 3", "m 80 1"));
  EXPECT_THAT(rows({log, "auto", {"focus=x"}}, {"total", "calls"}),
              ElementsAre("x 10 1", "f 10 1", "m 10 1"));
}

TEST(Top, KeepsThreadsApartOnRequest) {
  EXPECT_THAT(rows({R"([{"thread": "a", "stack": ["f"], "count": 2}, {"thread": "b", "stack": ["f"]}])"},
                   {"thread", "self"}, "by_thread: true"),
              ElementsAre("f a 2", "f b 1"));
}

TEST(Top, TheTableFitsAndEndsInAdvice) {
  for (const std::size_t width : {40U, 80U}) {
    const std::string table = fold(data("perf/header.perf"), "auto", fmt::format("top={{width: {}}}", width));
    for (std::string_view rest = table; !rest.empty();)
      EXPECT_LE(character_count(take_until(rest, '\n')), width);
  }
  EXPECT_THAT(replaced(fold(ten, "auto", "top"), "\n", " "),
              AllOf(HasSubstr("at most 1.67 times as fast"), HasSubstr("only 4 samples")));
  EXPECT_THAT(fold("m;a 400\nm;b 100\n", "auto", "top"), Not(HasSubstr("Caution")));
}

TEST(Top, NamesStayText) {
  const std::string input = "m;=cmd|\"<b>\x1b[2J 1\n";
  EXPECT_THAT(fold(input, "auto", "top={format: csv}"), HasSubstr("\n\"'=cmd|\"\"<b>\\x1b[2J\",1,"));
  EXPECT_THAT(fold(input, "auto", "top={format: markdown}"), HasSubstr(R"(| =cmd\|"\<b\>\\x1b\[2J |)"));
  EXPECT_THAT(fold(input, "auto", "top"), Not(HasSubstr("\x1b")));
}

TEST(Statistics, WilsonIntervalsAreTheTextbooks) {
  EXPECT_NEAR(top::wilson_interval(4, 10).first, 0.1682, 1e-4);
  EXPECT_NEAR(top::wilson_interval(4, 10).second, 0.6873, 1e-4);
  EXPECT_EQ(top::wilson_interval(0, 10).first, 0);
}

TEST(Statistics, IntervalsCoverTheWeightedShare) {
  // Weights differ within a function too, which only the sums of their squares show.
  std::mt19937 random(5);
  constexpr int functions = 200;
  std::string rows;
  for (int i = 0; i < 100 * functions; ++i)
    rows += fmt::format("f{},{},1\n", random() % functions, random() % 5 == 0 ? 100 : 1);
  const std::string report = fold("stack,weight,count\n" + rows, "table", "top={format: json, limit: 0}");
  JsonParser parser;
  int covered = 0;
  for (const JsonValue& row : *parser.parse(report)->find("functions")) {
    const JsonValue* const edges = row.find("self_share_ci95");
    const double low = std::stod(std::string(edges[1].text));
    const double high = std::stod(std::string(edges[2].text));
    EXPECT_THAT(std::stod(std::string(text_in(&row, "self_share"))),
                AllOf(testing::Ge(low), testing::Le(high)));
    covered += low <= 1.0 / functions && 1.0 / functions <= high ? 1 : 0;
  }
  EXPECT_THAT(covered, AllOf(testing::Ge(180), testing::Le(198)));
}

TEST(Statistics, IntervalsAreTheSameThroughSpillsAndPartialResults) {
  const std::string perf = data("perf/two-events-terms.perf");
  const std::string top = "top={format: json}";
  const std::string direct = fold(perf, "auto", top);
  EXPECT_EQ(convert({.input = perf, .to = top, .settings = {.sums_held = 2}}).output, direct);
  const Folder folder;
  folder.write("in", perf);
  EXPECT_EQ(folder.shell("stackpipe convert in --partial p; stackpipe top p --format json").out, direct);
}

}  // namespace
}  // namespace stackpipe::test
