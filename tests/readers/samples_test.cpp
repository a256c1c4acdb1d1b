#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(SamplesReader, TakesLinesOrOneArray) {
  const std::string expected = "a;b],{\" 1\nio;c 3\n";
  const std::string first = R"({"ts": 1, "stack": ["a", "b],{\""]})";
  const std::string second = "{\"ts\": 2, \"thread\": \"io\", \"count\": 3, \"stack\": [\"c\"]}";
  EXPECT_EQ(fold(first + '\n' + second), expected);
  EXPECT_EQ(fold('[' + first + ',' + second + ']'), expected);
  EXPECT_EQ(fold("# comment\n[\n  " + first + ",\n  " + replaced(second, ", ", ",\n") + "\n]\n"), expected);
}

TEST(SamplesReader, TimesAreExactInAnyUnit) {
  EXPECT_EQ(spans({R"([{"ts": 1700000000123456789, "stack": ["a"]}])", "samples={time_unit: ns}"}),
            "+a@1700000000.123456789 -a@1700000000.123456789");
  EXPECT_THAT(failure_of({R"([{"ts": 1700000000123456789, "stack": ["a"]}])"}), HasSubstr("time_unit"));
}

TEST(SamplesReader, AWeightBecomesTheDefaultMetric) {
  const std::string input = R"([{"stack": ["a"], "weight": 2.5}, {"stack": ["b"], "count": 4}])";
  EXPECT_EQ(fold(input), "a 2.5\nb 4\n");
  EXPECT_EQ(fold(input, "auto", "folded={metric: samples}"), "a 1\nb 4\n");
}

TEST(SamplesReader, AHeaderDeclaresMetricsAndThePeriod) {
  const std::string input =
      R"({"stackpipe": 1.0, "time_unit": "ms", "period": 10, "metrics": [{"name": "cpu", "unit": "ms"}, {"name": "heap", "unit": "bytes"}]})"
      "\n"
      R"({"ts": 1000, "thread": {"name": "w", "pid": 1, "tid": 2}, "weight": {"heap": 64, "cpu": 9}, "stack": [{"name": "f"}]})";
  EXPECT_EQ(fold(input), "w;f 9\n");
  EXPECT_EQ(fold(input, "auto", "folded={metric: heap, root: tid}"), "w-1/2;f 64\n");
  EXPECT_EQ(spans({input}), "+f@1 -f@1.01");
  EXPECT_THAT(failure_of({replaced(input, "period", "perod")}), HasSubstr("did you mean 'period'?"));
  EXPECT_THAT(failure_of({replaced(input, "1.0", "4")}), HasSubstr("later version"));
}

TEST(SamplesReader, BadRecordsAreSkippedWithTheirCause) {
  const Outcome outcome = convert({R"({"ts": 1, "stack": ["a"], "thred": "x"}
{"ts": 1, "stack": "a"}
{"stack": ["a"]}
{"ts": 1, "stack": ["a"], "count": -1}
{"ts": 1 "stack": ["a"]}
{"ts": 1, "sta)"});
  EXPECT_EQ(outcome.output, "a 1\n");
  EXPECT_THAT(
      outcome.summary,
      AllOf(HasSubstr("in0:2: 'stack' must be a list"), HasSubstr("in0:3: there is no 'ts'"),
            HasSubstr("in0:4: 'count' must be a number from 0 up"), HasSubstr("in0:5: not valid JSON"),
            HasSubstr("in0:6: the last record is cut off"), HasSubstr("unknown key 'thred'")));
}

TEST(SamplesReader, ACutOffArrayGivesWhatItHolds) {
  const Outcome outcome = convert({"[{\"stack\": [\"a\"]},\n7,\n{\"stack\": [\"b"});
  EXPECT_EQ(outcome.output, "a 1\n");
  EXPECT_THAT(outcome.summary, AllOf(HasSubstr("in0:2: a record must be an object"),
                                     HasSubstr("in0:3: the last record is cut off")));
  EXPECT_THAT(convert({R"([{"stack": ["a"]},)"}).summary, HasSubstr("without its closing bracket"));
}

TEST(SamplesReader, RecordsLostToAnUnclosedOneAreCounted) {
  EXPECT_THAT(
      failure_of({R"([{"stack": ["a"]}, {"stack": ["a", )" + repeated(R"({"stack": ["b"]},)", 50) + "]"}),
      HasSubstr("51 of 5"));
}

TEST(SamplesReader, TakesHalfASurrogatePair) {
  EXPECT_EQ(fold(R"({"stack": ["a\ud83d", "\ud83d\ude00\\ud83d"]})"), "a\uFFFD;😀\\ud83d 1\n");
}

TEST(SamplesWriter, KeepsTheEvent) {
  const auto stored = [](const std::string& event) {
    return fold("a 100 1.000001: " + event + ":\n\t1 f\n\n", "perf", "samples");
  };
  EXPECT_THAT(failure_of({.input = stored("x"), .more_inputs = {stored("y")}}),
              HasSubstr("in0 measures x, but in1 measures y"));
}

TEST(SamplesWriter, ATripThroughItChangesNoWritersResult) {
  const std::string perf = data("perf/srcline.perf");
  for (Job job : std::vector<Job>{{perf},
                                  {.input = perf, .more_inputs = {data("perf/node.perf")}},
                                  {data("perf/no-time.perf")},
                                  {data("perf/two-events-terms.perf"), "perf={max_gap: 3ms}"},
                                  {data("pprof/heap.raw.txt")},
                                  {data("pprof/cpu.raw.txt")},
                                  {data("folded/stackcollapse-perf.folded")},
                                  {"a;caf\xe9\x01 1.5\n2\n", "folded={unit: ms}"}}) {
    job.to = "samples";
    const std::string stored = convert(job).output;
    for (const char* writer : {"folded={root: tid}", "folded={merge: false}", "chrome",
                               "flamegraph={palette: kind}", "flamegraph={layout: chart}", "samples"}) {
      job.to = writer;
      EXPECT_TRUE(fold(stored, "auto", writer) == convert(job).output)
          << writer << " of " << job.input.substr(0, 40);
    }
  }
}

TEST(SamplesReader, DoesNotCountRecordsWhoseWeightHasAnotherName) {
  const std::string input = R"({"stack": ["a"], "value": 40})"
                            "\n";
  EXPECT_THAT(failure_of({input, "samples"}), HasSubstr("the numbers under 'value'"));
  EXPECT_EQ(fold(input, "samples={ignore_other_keys: true}"), "a 1\n");
}

}  // namespace
}  // namespace stackpipe::test
