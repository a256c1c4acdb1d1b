// The figures for the files under tests/data/runtimes are those that each producer's own report shows.

#include <string>

#include "core/text/strings.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

using namespace std::string_literals;

std::string recorded(const std::string& name) { return data("runtimes/" + name); }

std::string fold_of_metric(const std::string& input, const std::string& metric) {
  return fold(input, "auto", "folded={metric: " + metric + '}');
}

std::string up_to(const std::string& text, const std::string& mark) {
  return text.substr(0, text.rfind(mark));
}

TEST(Pyinstrument, SyntheticFramesAreNoFunctions) {
  const std::string tree = recorded("pyinstrument.json");
  EXPECT_EQ(fold(tree), "main;Mill.grind;sum 77457000\nmain;sleep 58308000\n");
  EXPECT_EQ(convert({tree, "auto", {"select={label: state, value: await}"}}).output, "main;sleep 35977000\n");
  EXPECT_EQ(fold(R"({"root_frame": {"children": [{"children": [{"function": "[self]", "time": 1}],
    "file_path_short": "", "function": "f", "time": 1.5}], "function": "[root]", "time": 1.5}})"),
            "f 1500000000\n");
}

TEST(Pyinstrument, RoundedTimesKeepTheTotal) {
  const auto tree = [](const std::string& time) {
    return R"({"root_frame": {"function": "m", "file_path_short": "", "time": 0.000009, "children": [
      {"function": "a", "time": 0.000005}, {"function": "b", "time": )" +
           time + "}]}}";
  };
  EXPECT_EQ(fold(tree("0.000005")), "m;a 5000\nm;b 4000\n");
  EXPECT_THAT(failure_of({tree("0.5")}), HasSubstr("frame 1 takes less time than its children"));
  EXPECT_THAT(failure_of({tree("-1")}), HasSubstr("'-1' is not a time in seconds"));
}

TEST(Pyinstrument, SessionHasThreadsLinesAndTimes) {
  const std::string session = recorded("mill.pyisession");
  EXPECT_NEAR(static_cast<double>(total_of(fold(session))), 135'765'000, 1000);
  EXPECT_THAT(fold(session),
              AllOf(StartsWith("MainThread;<module>;run;Runner.run;"), Not(HasSubstr("[await]"))));
  EXPECT_THAT(fold(session, "auto", "folded={granularity: line}"), HasSubstr("rec.py:5);sum "));
  EXPECT_EQ(spans({R"({"frame_records": [[["m\u0000a.py\u00001"], 1], [["m\u0000a.py\u00001", "f"], 2]]})"}),
            "+m@0 +f@1 -f@3 -m@3");
  EXPECT_THAT(failure_of({R"({"frame_records": [[["m\u0000"]]]})"}),
              HasSubstr("sample 1 is not a stack and a time"));
  EXPECT_THAT(failure_of({session.substr(0, session.size() - 2)}), HasSubstr("the JSON is cut off"));
}

TEST(SampledPstats, CountsSamplesAndNoCalls) {
  const std::string file = recorded("sampled.prof");
  const std::string top = "_run_module_as_main;_run_code";
  const auto samples = parse_folded(fold_of_metric(file, "samples"));
  EXPECT_EQ(samples.at(top), 1);
  EXPECT_EQ(samples.at(top + ";<module>;grind;spin"), 317);
  EXPECT_EQ(samples.at(top + ";<module>;sift;spin"), 110);
  EXPECT_EQ(total_of(fold(file)), 571'000'000);
  EXPECT_EQ(self_of(fold(file), "fib"), 143'000'000);
  EXPECT_THAT(fold(file, "auto", "folded={granularity: line}"), HasSubstr("shop.py:3) 3000000\n"));
  EXPECT_THAT(failure_of({.input = file, .to = "folded={metric: calls}"}), HasSubstr("calls"));
  EXPECT_THAT(failure_of({file.substr(0, file.size() - 20)}), HasSubstr("byte"));
}

TEST(Stackprof, HasTheSameFiguresWithAndWithoutRawStacks) {
  for (const std::string name : {"stackprof-raw.json", "stackprof.json"}) {
    const Outcome outcome = convert({recorded(name)});
    EXPECT_EQ(total_of(outcome.output), 30);
    EXPECT_EQ(self_of(outcome.output, "Object#fib"), 7);
    EXPECT_THAT(outcome.output, AllOf(HasSubstr(";Object#work;Object#grind;Object#spin 8\n"),
                                      HasSubstr(";Object#work;Object#sift;Object#spin 4\n"),
                                      HasSubstr("(garbage collection);(marking) 6\n")));
    EXPECT_EQ(contains(outcome.summary, "Stacks are estimates"), name == "stackprof.json");
  }
}

std::string stackprof(const std::string& mode, const std::string& rest = "") {
  return R"({"frames": {"1": {"name": "m", "file": "a.rb", "samples": 1, "total_samples": 3, "edges": {"2": 2}},
    "2": {"name": "f", "file": "a.rb", "samples": 2, "total_samples": 2}},
    "interval": 100, "missed_samples": 5, "samples": 4, "mode": ")" +
         mode + '"' + rest + '}';
}

TEST(Stackprof, WeighsSamplesByTheirMode) {
  const std::string raw = R"(, "raw": [1, 1, 1, 2, 1, 2, 2])";
  EXPECT_EQ(fold(stackprof("wall")), "m 100000\nm;f 200000\n");
  EXPECT_EQ(fold(stackprof("wall", raw + R"(, "raw_timestamp_deltas": [1, 20, 300])")),
            "m 1000\nm;f 320000\n");
  EXPECT_EQ(fold(stackprof("object", raw)), "m 100\nm;f 200\n");
  EXPECT_EQ(fold(stackprof("cpu", raw + R"(, "raw_lines": [1, 3, 1, 2, 4, 9, 2])"), "auto",
                 "folded={granularity: line}"),
            "m (a.rb:3) 1\nm (a.rb:4);f (a.rb:9) 2\n");
  EXPECT_THAT(convert({stackprof("cpu")}).summary,
              AllOf(HasSubstr("5 samples missed"), HasSubstr("1 sample without a stack")));
  EXPECT_THAT(convert({stackprof("object")}).summary, Not(HasSubstr("missed")));
}

TEST(Stackprof, ThatIsDamagedIsRefused) {
  const auto failure_with = [](const std::string& rest) { return failure_of({stackprof("cpu", rest)}); };
  EXPECT_THAT(failure_with(R"(, "raw": [2, 1, 2])"), HasSubstr("'raw' ends inside the stack"));
  EXPECT_THAT(failure_with(R"(, "raw": [1, 7, 2])"), HasSubstr("the frame 7 is not in 'frames'"));
  EXPECT_THAT(failure_with(R"(, "raw": [1, 1, -2])"), HasSubstr("'-2' in place of a count"));
  EXPECT_THAT(failure_with(R"(, "raw": [1, 1, 2], "raw_timestamp_deltas": [1])"),
              HasSubstr("one time for each"));
}

TEST(Xdebug, TraceHasEachCallsTime) {
  const Outcome outcome = convert({recorded("mill.xt")});
  EXPECT_EQ(total_of(outcome.output), 33'152 - 434);
  EXPECT_THAT(outcome.output,
              AllOf(HasSubstr("{main};main;Mill->grind;usleep 31212\n"),
                    HasSubstr("{main};main;eval;usleep 1180\n"), HasSubstr(";sift;gen 14\n")));
  EXPECT_THAT(outcome.summary, HasSubstr("9 lines of a return value or an assignment"));
  EXPECT_EQ(total_of(fold(repeated(recorded("mill.xt"), 2))), 2 * total_of(outcome.output));
}

TEST(Xdebug, FiberRunsInsideTheCallThatResumesIt) {
  const Outcome outcome = convert({recorded("fiber.xt")});
  EXPECT_THAT(outcome.output,
              AllOf(HasSubstr("Fiber->start;inner;usleep 30175\n"),
                    HasSubstr("Fiber->resume;inner;usleep 4332\n"), HasSubstr("\nusleep 19435\n")));
  EXPECT_THAT(outcome.summary, HasSubstr("2 calls that began before the trace did"));
}

TEST(Xdebug, TraceWithoutItsEndIsCutOff) {
  const std::string cut = up_to(recorded("mill.xt"), "2\t17\t0");
  EXPECT_THAT(convert({cut}).summary, HasSubstr("no line TRACE END"));
  EXPECT_THAT(failure_of({.input = cut, .settings = {.strict = true}}), HasSubstr("cut off"));
}

TEST(Ghc, ReportsWithTicksAreExact) {
  const std::string text = recorded("ticks.prof");
  EXPECT_EQ(fold(text),
            "MAIN;Main.CAF;Main.main;Main.fib 70000000\nMAIN;Main.CAF;Main.main;Main.größe 96000000\n");
  EXPECT_EQ(total_of(fold_of_metric(text, "alloc")), 221'814'976);
  EXPECT_EQ(self_of(fold_of_metric(text, "entries"), "Main.fib"), 635'621);
  EXPECT_THAT(convert({text}).summary, Not(HasSubstr("warning")));
  const std::string json = recorded("json.prof");
  EXPECT_EQ(total_of(fold(json)), 180'000'000);
  EXPECT_EQ(total_of(fold_of_metric(json, "alloc")), 259'987'224);
  EXPECT_THAT(fold_of_metric(json, "alloc"), HasSubstr("MAIN;Main.CAF;Main.main;Main.größe 176000040\n"));
}

TEST(Ghc, PercentagesAreSharesOfTheTotals) {
  const std::string text = recorded("percentages.prof");
  EXPECT_EQ(fold_of_metric(text, "samples"),
            "MAIN;Main.CAF;Main.main;Main.fib 65\nMAIN;Main.CAF;Main.main;Main.größe 74\nMAIN;Main.main 1\n");
  EXPECT_THAT(convert({text}).summary, AllOf(HasSubstr("rounded to 0.1%"), Not(HasSubstr("cut off"))));
}

TEST(Ghc, ReportThatIsCutOrDamagedIsNotReadAsWhole) {
  for (const std::string name : {"ticks.prof", "percentages.prof"}) {
    const std::string text = recorded(name);
    EXPECT_THAT(convert({up_to(text, " main   ")}).summary, HasSubstr("rows fall short of its totals"));
    EXPECT_THAT(failure_of({up_to(text, "COST")}), HasSubstr("ends before its tree"));
    EXPECT_THAT(failure_of({replaced(text, "635621", "63x621")}),
                AllOf(HasSubstr("in0:20: "), HasSubstr("not a row")));
    EXPECT_THAT(failure_of({text + text}), HasSubstr("not a row"));
  }
  EXPECT_THAT(failure_of({data("foreign/ghc.prof")}), HasSubstr("needs a line 'total alloc'"));
}

TEST(JavaDumpInJson, HasTheStacksOfTheTextForm) {
  const std::string json = recorded("jcmd.json");
  // The thread that writes a dump is in other code for each form.
  const auto others = [](const std::string& dump) {
    return convert({dump, "auto", {"ignore=ThreadDumper"}}).output;
  };
  EXPECT_EQ(others(json), others(recorded("jcmd.txt")));
  EXPECT_EQ(total_of(fold(json)), 12);
  EXPECT_THAT(
      convert({json, "auto", {"select={label: state, value: ^RUNNABLE}"}}).output,
      AllOf(HasSubstr("grinder;java.lang.VirtualThread.run;Mill.grind 1\n"), Not(HasSubstr("Mill.rest"))));
  EXPECT_EQ(total_of(fold(json + json + '\n' + json)), 3 * total_of(fold(json)));
  EXPECT_THAT(failure_of({json + json.substr(0, 3000)}), HasSubstr("the JSON is cut off"));
  EXPECT_THAT(failure_of({json + R"({"a": 1})"}), HasSubstr("has no 'threadDump'"));
}

TEST(JavaDumpInJson, ReportsThreadsThatItOnlyCounts) {
  const std::string dump = R"j({"threadDump": {"threadContainers": [{"threadCount": "4", "threads": [
    {"name": "t", "stack": ["A.adds up(A.kt:1)"], "tid": "1"}]}], "time": "2026-01-31T12:30:05Z"}})j";
  EXPECT_EQ(fold(dump), "t;A.adds up 1\n");
  EXPECT_THAT(convert({dump}).summary, HasSubstr("3 threads counted and not listed"));
  EXPECT_THAT(failure_of({replaced(dump, "(A.kt:1)", "")}), HasSubstr("in0:2: 'A.adds up' is not a frame"));
}

TEST(RuntimeFormats, ThatAreNotReadAreNamedWithAWayOut) {
  EXPECT_THAT(failure_of({"memray\0\x0b\0\0\0"s}), HasSubstr("memray.FileReader"));
  EXPECT_THAT(failure_of({"\x04\x22\x4D\x18@@\xC0\x0D\x07\0\0\xE1memray\0\x0b"s}),
              HasSubstr("file of memray"));
  EXPECT_THAT(failure_of({"go 1.22 trace\0\0\0\x01"s}), HasSubstr("go tool trace -pprof=sync"));
  EXPECT_THAT(failure_of({"\x04\x08{\x0D:\x13missed_samplesi\0"s}), HasSubstr("stackprof --json"));
  EXPECT_THAT(
      failure_of({"TRACE START [2026-01-31 12:30:05]\n    0.0004     389856   -> {main}() a.php:0\n"}),
      HasSubstr("xdebug.trace_format=1"));
}

}  // namespace
}  // namespace stackpipe::test
