#include <cstring>
#include <set>

#include "core/error.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

struct Text {
  std::string name;
  std::string content;
  std::string reader;
};

std::vector<Text> texts() {
  std::vector<Text> all;
  for (const ReaderType& type : registry().readers()) {
    if (type.sniff && type.about.plugin.empty() && !contains(type.sample, std::string(1, '\0')))
      all.push_back({type.about.name, type.sample, type.about.name});
  }
  for (const std::string file :
       {"perf/dwarf-inline.perf", "perf/srcline.perf", "perf/no-callgraph.perf", "perf/no-time.perf",
        "perf/tracepoint.perf", "folded/py-spy.folded", "pprof/cpu.raw.txt", "pprof/cpu.top.txt",
        "pprof/cpu.traces.txt", "pprof/goroutine.debug1.txt", "pprof/goroutine.debug2.txt",
        "pprof/mutex.debug1.txt", "other/bpftrace.txt", "other/jfr-print.txt", "other/jstack.txt",
        "other/carrier-state.txt", "events/clang-time-trace.json"})
    all.push_back({file, data(file), "auto"});
  all.push_back({"folded without counts", "main;parse\nmain;render\nmain;parse\n", "folded"});
  all.push_back({"table that ends in the stack", "count,stack\n2,main;parse\n3,main;render\n", "table"});
  all.push_back(
      {"regex", "2 main;parse\n3 main;render\n", R"(regex={pattern: '(?<count>\d+) (?<stack>.*)'})"});
  all.push_back(
      {"perf without modules", repeated("             app     7           4004a1 parse\n", 2), "perf"});
  all.push_back({"chrome with callers last",
                 R"([{"ph":"X","name":"parse","ts":1,"dur":3},)"
                 "\n"
                 R"({"ph":"X","name":"main","ts":0,"dur":5}])",
                 "chrome"});
  return all;
}

class CutOff : public testing::TestWithParam<std::size_t> {};

TEST_P(CutOff, InventsNoStackWithoutAWarning) {
  const Text text = texts()[GetParam()];
  const Outcome whole = convert({text.content, text.reader});
  const std::string known_warnings = summarize(whole.report, true);
  const auto stacks_of = [](std::string_view folded) {
    std::set<std::string_view> stacks;
    while (!folded.empty()) {
      const std::string_view line = take_until(folded, '\n');
      stacks.insert(line.substr(0, line.rfind(' ')));
    }
    return stacks;
  };
  const std::set<std::string_view> real = stacks_of(whole.output);

  // Every offset of a short text; of a long one, a run of them and some at random.
  std::mt19937 random(14);
  constexpr std::size_t cuts = 240;
  const std::size_t reach = std::min<std::size_t>(text.content.size(), 20'000);
  const std::size_t run_start = reach <= cuts ? 0 : random() % (reach - cuts);
  for (std::size_t i = 0; i < std::min(cuts, reach); ++i) {
    const std::size_t size = i < cuts / 2 || reach <= cuts ? run_start + i : random() % reach;
    // Nothing marks the end of these dumps, so one that is cut between two frames looks whole.
    const bool has_no_end = text.name == "gdb" || text.name == "eu_stack" || text.name == "py_spy_dump";
    if (has_no_end && size > 0 && text.content[size - 1] == '\n') continue;
    try {
      const Outcome cut = convert({text.content.substr(0, size), text.reader});
      if (std::ranges::includes(real, stacks_of(cut.output))) continue;
      EXPECT_THAT(summarize(cut.report, true),
                  AllOf(Not(known_warnings), testing::ContainsRegex("cut|skipped|unfinished")))
          << text.name << " cut after " << size << " bytes: "
          << text.content.substr(size - std::min<std::size_t>(size, 80), std::min<std::size_t>(size, 80));
    } catch (const RunError&) {
      // A refusal invents nothing.
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Readers, CutOff, testing::Range<std::size_t>(0, texts().size()));

TEST(CutOffFiles, LoseTheirLastStackWhereItEndsInMidLine) {
  const std::string perf =
      "app 7 1.000000: 1 cycles:\n\t    4005 leaf+0x1 (/bin/x)\n\t    4006 main+0x1 (/bin/x)\n\n";
  const std::string java =
      "\"main\" #1 nid=7\n\tat A.leaf(A.java:1)\n\t- locked <0x1> (a A)\n\tat A.main(A.java:2)\n\n";
  const std::string go =
      "goroutine 1 [running]:\nmain.leaf()\n\t/a.go:13 +0x1\nmain.main()\n\t/a.go:9 +0x1\n\n";
  for (const auto& [record, mark] : {std::pair(perf, "4006"), std::pair(java, "ocked"),
                                     std::pair(java, "at A.main"), std::pair(go, "3 +0x1")}) {
    const Outcome outcome = convert({record + record.substr(0, record.find(mark))});
    EXPECT_EQ(outcome.output, fold(record));
    EXPECT_THAT(outcome.summary, HasSubstr("the last record is cut off"));
  }
}

TEST(CutOffFiles, FallShortOfTheTotalInTheirHeader) {
  for (const auto& [file, mark] :
       {std::pair("goroutine.debug1.txt", "\n\n"), std::pair("heap.debug1.txt", "\n\n"),
        std::pair("cpu.top.txt", "\n"), std::pair("cpu.traces.txt", "-\n")}) {
    const std::string whole = data(std::string("pprof/") + file);
    EXPECT_THAT(convert({whole}).summary, Not(HasSubstr("cut off"))) << file;
    const std::string cut = whole.substr(0, whole.find(mark, 500) + std::strlen(mark));
    EXPECT_THAT(summarize(convert({cut}).report, true), HasSubstr("its header says")) << file;
    EXPECT_THAT(failure_of({.input = cut, .settings = {.strict = true}}), HasSubstr("its header says"));
  }
}

TEST(CutOffFiles, GiveNoSampleOfPprofWhoseLocationsAreCutAway) {
  EXPECT_THAT(failure_of({"PeriodType: cpu nanoseconds\nSamples:\nsamples/count\n   1: "}),
              HasSubstr("cut off"));
}

TEST(CutOffFiles, KeepABrokenHeadersFramesFromTheSampleAbove) {
  const std::string sample = "app 7 1.000000: 1 cycles:\n\t    4005 leaf+0x1 (/bin/x)\n";
  const std::string broken = "app 7 1.0#@ 1 instructions:\n\t    4006 other+0x1 (/bin/x)\n\n";
  EXPECT_EQ(fold(sample + broken + sample + "\n"), "app;leaf 2\n");
}

}  // namespace
}  // namespace stackpipe::test
