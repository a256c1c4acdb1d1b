// Safari, xctrace, VTune and Visual Studio, whose tools do not run on Linux. The inputs are built by hand.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(SafariReader, ReadsBothLayouts) {
  const std::string traces =
      R"([{"timestamp": 2.002, "stackFrames": [{"name": "", "url": "a.js", "line": 4, "expressionLocation": {"line": 6}}, {"name": "main"}]}])";
  const std::string start = R"({"version": 1, "recording": {"displayName": "x", )";
  EXPECT_EQ(fold(start + R"("sampleDurations": [0.002], "sampleStackTraces": )" + traces + "}}", "auto",
                 "folded={granularity: line}"),
            "main;(anonymous) (a.js:6) 2000000\n");
  const auto target = [&](const std::string& name) {
    return R"({"stackTraces": )" + traces + R"(, "durations": [0.001], "target": {"name": ")" + name +
           R"("}})";
  };
  EXPECT_EQ(fold(start + R"("samples": [)" + target("page") + ',' + target("worker") + "]}}"),
            "page;main;(anonymous) 1000000\nworker;main;(anonymous) 1000000\n");
  EXPECT_THAT(failure_of({start + R"("sampleDurations": [], "sampleStackTraces": )" + traces + "}}"}),
              HasSubstr("1 stack trace and 0 durations"));
}

constexpr std::string_view instruments = R"xml(<?xml version="1.0"?>
<trace-query-result><node>
<row><sample-time id="1">1000</sample-time><thread id="2" fmt="Main Thread  0x1f (app, pid: 7)"><tid id="3">31</tid><process id="4"><pid id="5">7</pid></process></thread>
<thread-state id="6">Running</thread-state><weight id="7">500</weight><tagged-backtrace id="8"><backtrace id="9">
<frame id="10" name="ns::f&lt;int&gt;(int)"><binary id="11" name="app" path="/bin/app"/><source line="7"><path id="12">f.cpp</path></source></frame>
<frame id="13" name="0x1234"><binary ref="11"/></frame></backtrace></tagged-backtrace></row>
<row><sample-time id="14">2000</sample-time><thread ref="2"/><thread-state id="15">Blocked</thread-state><weight ref="7"/><tagged-backtrace ref="8"/></row>
<row><sample-time id="16">3000</sample-time><thread ref="2"/><thread-state ref="6"/><weight ref="7"/><sentinel/></row>
</node></trace-query-result>
)xml";

TEST(XctraceReader, FollowsReferencesAndKeepsWaitsOutOfCpuTime) {
  const std::string input(instruments);
  EXPECT_EQ(fold(input, "auto", "folded={granularity: line}"),
            "Main_Thread;[app];ns::f<int> (f.cpp:7) 1000\nMain_Thread;[empty] 500\n");
  EXPECT_EQ(total_of(fold(input, "auto", "folded={metric: cpu}")), 1000);
  EXPECT_THAT(failure_of({input.substr(0, input.rfind("<row>"))}), HasSubstr("in0:8: the XML is cut off"));
  EXPECT_THAT(failure_of({"<?xml version=\"1.0\"?>\n<trace-toc></trace-toc>"}),
              HasSubstr("xctrace export --input"));
}

TEST(VtuneReader, ReadsTheTreeAfterItsProgressLines) {
  const std::string input =
      "vtune: Executing actions 75 %\nFunction Stack;CPU Time:Total;CPU "
      "Time:Self;Module\nTotal;100,0;0,0;[Unknown]\n main;100,0;0,25;app\n"
      "  \"f<a;b>\";50,0;0,5;app\n  g;25,0;0,25;app\n";
  EXPECT_EQ(fold(input), "main 0.25\nmain;f<a:b> 0.5\nmain;g 0.25\n");
  EXPECT_THAT(failure_of({input + "     h;1,0;1,0;app\n"}), HasSubstr("in0:7: the row's level"));
  EXPECT_EQ(fold(input + "Total;;1,0;\n"), fold(input));
  EXPECT_THAT(failure_of({input + "  h;1"}), HasSubstr("in0:7: the row does not have"));
}

TEST(VisualStudioReader, TakesCountsAsWholeAndChecksTheRootsTotal) {
  const std::string start = "Level,Function Name,Inclusive Samples,Exclusive Samples\n0,app,12.501,1\n";
  EXPECT_EQ(fold(start + "1,f,12.500,12.500\n"), "app 1\napp;f 12500\n");
  EXPECT_THAT(convert({start}).summary, HasSubstr("is cut off or filtered"));
}

TEST(VisualStudioReader, WeighsByTimeAndNotByCalls) {
  const std::string input =
      "Level,Function Name,Number of Calls,Elapsed Inclusive Time %,Elapsed Exclusive Time %,Avg Elapsed "
      "Inclusive Time,Module Name,\n"
      "0,\"app.exe\",0,100.00,0.00,0.00,\"\",\n1,\"App.Main(string[])\",2,100.00,25.00,400.00,\"app.exe\","
      "\n2,\"App.Dot(int32,int32)\",\"3,000,000\",75.00,75.00,0.00,\"app.exe\",\n";
  EXPECT_EQ(fold(input), "app.exe;App.Main 200\napp.exe;App.Main;App.Dot 600\n");
  EXPECT_EQ(self_of(fold(input, "auto", "folded={metric: calls}"), "App.Dot"), 3'000'000);
}

}  // namespace
}  // namespace stackpipe::test
