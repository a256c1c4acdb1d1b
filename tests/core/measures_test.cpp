// Inputs whose metrics measure the same thing add up, whatever they call it.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

/// One sample of the function `name`, which weighs `weight` of a metric.
std::string measured(const std::string& metric, const std::string& unit, const std::string& name,
                     const std::string& weight) {
  return fmt::format(R"({{"stackpipe": 1, "metrics": [{{"name": "{}", "unit": "{}"}}]}})"
                     "\n"
                     R"({{"stack": ["{}"], "weight": {}}})"
                     "\n",
                     metric, unit, name, weight);
}

Job both(const std::string& first, const std::string& second, const std::string& to = "folded") {
  return {.input = first, .to = to, .more_inputs = {second}};
}

TEST(Measures, AddUpInOneUnitAndInEitherOrder) {
  const std::string a = measured("task-clock", "ms", "a", "1.5");
  const std::string b = measured("cpu", "us", "b", "2");
  for (const Job& job : {both(a, b), both(b, a), both(a, b, "folded={metric: cpu-clock}")}) {
    EXPECT_EQ(convert(job).output, "a 1500000\nb 2000\n");
    EXPECT_THAT(convert(job).summary, HasSubstr("cpu (nanoseconds)"));
  }
  EXPECT_EQ(convert(both(measured("allocated", "KiB", "a", "2"), measured("alloc_space", "bytes", "b", "5")))
                .output,
            "a 2048\nb 5\n");
}

TEST(Measures, KeepTheirNamesWhereAllInputsAgree) {
  const Outcome outcome = convert(both(measured("task-clock", "ms", "a", "1"),
                                       measured("task-clock", "ms", "b", "2"), "folded={metric: cpu}"));
  EXPECT_EQ(outcome.output, "a 1\nb 2\n");
  EXPECT_THAT(outcome.summary, HasSubstr("task-clock (ms)"));
}

TEST(Measures, ThatDifferAreRefusedByName) {
  const std::string cpu = measured("cpu", "ns", "a", "1");
  EXPECT_THAT(failure_of(both(cpu, measured("wall", "ns", "a", "1"))),
              AllOf(HasSubstr("in0 measures CPU time"), HasSubstr("in1 measures wall time")));
  EXPECT_THAT(failure_of(both(measured("alloc_space", "bytes", "a", "1"),
                              measured("inuse_space", "bytes", "a", "1"))),
              AllOf(HasSubstr("bytes allocated"), HasSubstr("bytes in use")));
  EXPECT_THAT(failure_of(both(cpu, measured("cycles", "", "a", "1"))),
              AllOf(HasSubstr("in1 measures cycles"), HasSubstr("measures: cpu, per_count")));
}

TEST(Measures, CanBeDeclared) {
  Job job = both("m;a 3\n", measured("cpu", "ms", "b", "1"));
  for (const char* reader :
       {"auto={measures: cpu, per_count: 10ms}", "auto={measures: cpu, frequency: 100}"}) {
    job.from = reader;
    EXPECT_EQ(convert(job).output, "b 1000000\nm;a 30000000\n");
  }
  Job with_heap = both(measured("cpu", "ms", "b", "1"), measured("inuse_space", "bytes", "a", "1"));
  with_heap.from = job.from;
  EXPECT_THAT(failure_of(with_heap), HasSubstr("bytes in use"));
  job.from = "auto={measures: cpu}";
  EXPECT_THAT(failure_of(job), HasSubstr("set per_count"));
  job.from = "auto={measures: cpu, per_count: 4KiB}";
  EXPECT_THAT(failure_of(job), HasSubstr("an amount of CPU time"));
  EXPECT_EQ(fold(measured("cycles", "", "a", "10"), "auto={measures: cpu, per_count: 0.25ns}"), "a 2.5\n");
}

TEST(Measures, OfRealRecordingsAddUpAndSurvivePartialResults) {
  const std::vector<std::string> inputs{data("recordings/jdk25.jfr.gz"), data("other/node.cpuprofile"),
                                        data("pprof/cpu.pb.gz"), data("perf/node.perf")};
  std::uint64_t sum = 0;
  for (const std::string& input : inputs) sum += total_of(fold(input, "auto", "folded={metric: cpu}"));
  const Job all{.input = inputs[0], .more_inputs = {inputs.begin() + 1, inputs.end()}};
  EXPECT_EQ(total_of(convert(all).output), sum);
  const std::string first = convert(both(inputs[0], inputs[1], "partial")).output;
  EXPECT_EQ(convert(both(first, convert(both(inputs[2], inputs[3], "partial")).output)).output,
            convert(all).output);
}

TEST(Measures, LeaveV8sIdleTimeOutOfCpuTime) {
  EXPECT_THAT(fold(data("other/node.cpuprofile")), HasSubstr("(idle)"));
  EXPECT_THAT(fold(data("other/node.cpuprofile"), "auto", "folded={metric: cpu}"), Not(HasSubstr("(idle)")));
}

TEST(Measures, AreNotGuessedForSamplesWithoutARate) {
  const std::string java = data("recordings/jdk25.jfr.gz");
  const std::string go = data("pprof/cpu.pb.gz");
  EXPECT_THAT(failure_of({.input = java, .more_inputs = {"m;a 1\n", go}}), HasSubstr("cannot be added up"));
  EXPECT_THAT(failure_of(both(convert(both(java, "m;a 1\n", "partial")).output, go)),
              HasSubstr("cannot be added up"));
}

TEST(Measures, AreFoundInEachInputWhereTheDefaultsDiffer) {
  const std::string java = data("recordings/jdk25.jfr.gz");
  const std::string go = data("pprof/heap.pb.gz");
  const std::string writer = "folded={metric: alloc_space}";
  EXPECT_EQ(total_of(convert(both(java, go, writer)).output),
            total_of(fold(java, "auto", writer)) + total_of(fold(go, "auto", writer)));
}

}  // namespace
}  // namespace stackpipe::test
