// What the formats' own definitions and sources allow, and few files show.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

void expect_clean(const std::string& input, const std::string& folded) {
  const Outcome outcome = convert({input});
  EXPECT_EQ(outcome.output, folded) << input;
  EXPECT_THAT(summarize(outcome.report, true), IsEmpty()) << input;
}

const std::string perf_header = "             app     7     1.000000:       1000 cycles:  ";

TEST(Definitions, PerfFieldsAfterTheFrameAreNoPartOfIt) {
  for (const std::string later :
       {" N/A 4K", "        1a2b3c40", "               0 2M", " \t IPC: 0.50 (10/20) ",
        " 0x4a0(/bin/app)/0x300(/bin/app)/P/-/-/3/COND/- ",
        "main+0x4(/bin/app)/parse+0x0(/bin/app)/M/-/-/3/CALL/- ", " =>           400300 other+0x0 (/bin/app)",
        "\n\tmain+4:\n\t0000000000400304\tinsn: e8 00 \t# PRED"}) {
    expect_clean(repeated(perf_header + "          4004a1 parse+0x10 (/bin/app)" + later + '\n', 2),
                 "app;parse 2000\n");
  }
  for (const std::string later : {" N/A 4K", "               0", " ABI:2    AX:0x1 ", " ilen: 2 insn: 0f 05"})
    expect_clean(repeated(trim_left(perf_header).data() +
                              ("\n\t          4004a1 parse+0x10 (/bin/app)\n" + later) + '\n',
                          2),
                 "app;parse 2000\n");
}

TEST(Definitions, NamesThatOnlyLookLikeMoreFieldsStayWhole) {
  expect_clean(perf_header + "          4004a1 RegExp:a => b+0x10 (/tmp/perf-7.map)\n",
               "app;RegExp:a => b 1000\n");
  expect_clean("@[\n run /app/@babel/x.js:12\n]: 2\n", "run /app/@babel/x.js:12 2\n");
  expect_clean("GC Thread 3\na;b 1\na;c 1\n", "GC Thread 3\na;b 1\na;c 1\n");
  EXPECT_THAT(fold("goroutine 7 [select] {state: CA}:\nmain.f()\n\t/a.go:3\n", "auto", "samples"),
              HasSubstr(R"({"label_state":"CA","state":"select"})"));
}

TEST(Definitions, PerfThreadsOfGuestsAndOfLatencyFormat) {
  const std::string rest = "     1.000000:       1000 cycles:            4004a1 f+0x10 (/bin/app)\n";
  const auto threads = [](const std::string& input) { return convert({input}).report.threads(); };
  EXPECT_EQ(threads("     app  4414   1" + rest + "     app  4414   2" + rest), 1);
  const std::string guests =
      "VM: 4100 VCPU:000 app     7 [001]" + rest + "VM: 4200 VCPU:001 app     7 [002]" + rest;
  EXPECT_EQ(threads(guests), 2);
  EXPECT_THAT(fold(guests, "auto", "samples"), HasSubstr(R"({"name":"app","pid":4200,"tid":7})"));
}

TEST(Definitions, PerfDeltaTimesAreDoubted) {
  std::string input;
  for (const std::string time : {"0.000000", "0.001003", "0.000998"})
    input += "app 7 " + time + ": 1 cycles:\n\t1 f (/a)\n\n";
  EXPECT_THAT(convert({input}).summary, HasSubstr("--deltatime"));
}

TEST(Definitions, BpftraceFramesWithDebugInformation) {
  expect_clean("@[\n [inlined] step@/a.c:3\n spin+37@/a.c:14\n]: 2\n@[\n spin+41@/a@2/a.c:15\n]: 3\n",
               "spin 3\nspin;step 2\n");
  expect_clean("@[\n\t4004a1 step (inlined)\n\t4004a1 spin+37 (/bin/app)\n]: 2\n", "spin;step 2\n");
  const std::string a = std::string(40, 'a') + " 0x1040";
  const std::string b = std::string(40, 'b') + " 0x1040";
  expect_clean("@[\n" + a + "\n]: 2\n@[\n" + b + "\n]: 3\n", a + " 2\n" + b + " 3\n");
}

TEST(Definitions, GoTracebacks) {
  const std::string work = "main.work()\n\t/a.go:3 +0x1\n";
  expect_clean("goroutine 1 [syscall]:\nmill::grind(int)\n\t/m.cc:4 pc=0x4a1\n" + work + "\n",
               "main.work;mill::grind 1\n");
  EXPECT_EQ(fold("goroutine 7 [select]:\n" + work +
                 "[originating from goroutine 1]:\nmain.main(...)\n\t/a.go:12\n"),
            "main.work 1\n");
  for (const std::string header :
       {R"([select labels:{"a": "x, y", "b": "z"}])", R"([select] {a: "x, y", b: z})"})
    EXPECT_THAT(fold("goroutine 7 " + header + ":\n" + work, "auto", "samples"),
                HasSubstr(R"({"a":"x, y","b":"z","state":"select"})"));
}

TEST(Definitions, PprofText) {
  const std::string line = "-----------+----\n";
  expect_clean("File: app\n3 hosts merged\nType: samples\n" + line + "  2   main.f\n      main.main\n" + line,
               "main.main;main.f 2\n");
  const std::string raw =
      "PeriodType: cpu nanoseconds\nPeriod: 10000000\nSamples:\nsamples/count\n 1: 1\nLocations\n 1: 0x20 "
      "M=1 ns::f(int) a.cc:3:0 s=0\nMappings\n";
  expect_clean(raw, "ns::f 1\n");
  EXPECT_THAT(fold(raw, "auto", "samples"), HasSubstr(R"("period":0.01)"));
  // Go 1.20 and later have multiplied by the period already.
  const std::string mutex = "--- mutex:\ncycles/second=1000000000\nsampling period=5\n";
  EXPECT_EQ(fold(mutex + "500 5 @ 0x1\n\n"), "0x1 500\n");
  EXPECT_EQ(fold(mutex + "501 5 @ 0x1\n\n"), "0x1 2505\n");
}

TEST(Definitions, TraceEventsBackToBackStayApart) {
  expect_clean(
      R"([{"ph":"X","name":"a","ts":0.0006,"dur":1.0006},{"ph":"X","name":"b","ts":1.0012,"dur":900}])",
      "a 1\nb 900\n");
  expect_clean(
      R"([{"ph":"X","name":"a","ts":0,"dur":5,"tid":-2},{"ph":"X","name":"b","ts":1,"dur":3,"tid":"gpu"}])",
      "a 5\ngpu;b 3\n");
}

TEST(Definitions, WhatATraceHasBesideItsEventsIsCounted) {
  const std::string events = R"({"traceEvents":[{"ph":"X","name":"a","ts":0,"dur":5}])";
  EXPECT_THAT(convert({events + R"(,"samples":[)" + repeated(R"({"ts":1,"sf":1},)", 9999) + R"({"sf":1}]})",
                       "chrome={read: slices}"})
                  .summary,
              HasSubstr("10,000 samples outside traceEvents"));
  EXPECT_THAT(convert({repeated(events + "}\n", 2)}).summary,
              HasSubstr("1 event outside the first traceEvents"));
  EXPECT_THAT(
      convert(
          {R"([{"ph":"B","name":"b","ts":5},{"ph":"E","ts":9},{"ph":"B","name":"a","ts":0},{"ph":"E","ts":5}])"})
          .summary,
      HasSubstr("1 E event out of time order"));
}

TEST(Definitions, V8sReplyAndSpeedscopesFractions) {
  expect_clean(
      R"({"id":3,"result":{"profile":{"nodes":[{"id":1,"callFrame":{"functionName":"traceEvents"}}],"endTime":5,"samples":[1],"timeDeltas":[1]}}})",
      "traceEvents 4\n");
  EXPECT_THAT(
      convert({R"({"shared":{"frames":[{"name":"a"}]},"profiles":[{"type":"evented","unit":"none","events":[)"
               R"({"type":"O","frame":0,"at":0},{"type":"C","frame":0,"at":0.0014}]}]})"})
          .summary,
      HasSubstr("rounded to three decimals"));
}

TEST(Definitions, OnlyRealGroupsOfAPatternAreRespelled) {
  EXPECT_EQ(convert({.input = "Parse(x) 1\n", .filters = {"rename={match: '[(?<)]', to: _}"}}).output,
            "Parse_x_ 1\n");
}

}  // namespace
}  // namespace stackpipe::test
