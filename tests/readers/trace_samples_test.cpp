#include <algorithm>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

constexpr const char* read_samples = "chrome={read: samples}";

/// The root calls a, which calls b.
constexpr const char* three_nodes =
    R"j({"id":1,"callFrame":{"functionName":"(root)"}},{"id":2,"parent":1,"callFrame":{"functionName":"a"}},)j"
    R"({"id":3,"parent":2,"callFrame":{"functionName":"b"}})";

std::string profile_event(int pid, int tid, int ts, int id = 1) {
  return fmt::format(R"({{"ph":"P","name":"Profile","id":"0x{}","pid":{},"tid":{},"ts":{}}})", id, pid, tid,
                     ts);
}

std::string chunk_event(int pid, int ts, const std::string& nodes, const std::string& samples,
                        const std::string& deltas, int id = 1) {
  return fmt::format(
      R"({{"ph":"P","name":"ProfileChunk","id":"0x{}","pid":{},"tid":99,"ts":{},"args":{{"data":)"
      R"({{"cpuProfile":{{"nodes":[{}],"samples":[{}]}},"timeDeltas":[{}]}}}}}})",
      id, pid, ts, nodes, samples, deltas);
}

std::string trace_with(const std::vector<std::string>& events, const std::string& members = "") {
  std::string text;
  for (const std::string& event : events) text += (text.empty() ? "" : ",\n") + event;
  return R"({"traceEvents":[)" + text + ']' + members + '}';
}

// A page and its worker run kiosk.js. The figures are those of the DevTools engine.
TEST(TraceSamples, OfChromiumAreThoseThatDevToolsShows) {
  const std::string trace = data("browser/chromium-trace.json");
  const auto self = [&](const std::string& metric, const std::string& thread, const std::string& function) {
    std::uint64_t sum = 0;
    for (const auto& [stack, value] :
         parse_folded(fold(trace, read_samples, "folded={metric: " + metric + '}')))
      sum += stack.starts_with(thread) && stack.ends_with(';' + function) ? value : 0;
    return sum;
  };
  EXPECT_EQ(self("samples", "CrRendererMain", "price"), 75);
  EXPECT_EQ(self("time", "CrRendererMain", "price"), 200'025);
  EXPECT_EQ(self("time", "CrRendererMain", "(garbage collector)"), 7808);
  EXPECT_EQ(self("samples", "DedicatedWorker", "price"), 106);
  EXPECT_EQ(self("time", "DedicatedWorker", "ticket"), 34'503);
  EXPECT_THAT(convert({trace}).summary, HasSubstr("633 samples in 2 threads"));
}

// node ran with both --cpu-prof and tracing, so the trace has that profile and a second one.
TEST(TraceSamples, AgreeWithTheCpuProfileOfTheSameRun) {
  const std::string trace = data("browser/node-trace.json");
  const std::string first_only = replaced(trace, R"("Profile","dur":0,"tdur":0,"id":"0x2")", R"("Other")");
  const std::string lines = "folded={root: none, granularity: line}";
  const Outcome both = convert({trace, "auto", {}, lines});
  EXPECT_THAT(both.summary,
              AllOf(HasSubstr("73 samples in 1 thread"), HasSubstr("264 samples of a second profile")));
  const std::string expected = replaced(fold(data("browser/node.cpuprofile"), "auto", lines), "file://", "");
  EXPECT_EQ(fold(first_only, "auto", lines), expected);
  EXPECT_EQ(total_of(expected), 76'870);

  const Folder folder;
  folder.write("trace.json", first_only);
  folder.write("app.cpuprofile", data("browser/node.cpuprofile"));
  const std::string with_preset = folder.shell("stackpipe run node trace.json").out;
  EXPECT_THAT(with_preset, HasSubstr("JS:sell /tmp/kiosk/kiosk.js;JS:price /tmp/kiosk/kiosk.js "));
  EXPECT_EQ(replaced(with_preset, "JavaScriptMainThread;", ""),
            folder.shell("stackpipe run node app.cpuprofile").out);
}

TEST(TraceSamples, AreTheDefaultBesideSlices) {
  const std::string trace = data("browser/devtools-profile-chunks.json");
  const Outcome samples = convert({trace});
  EXPECT_EQ(samples.output, data("browser/devtools-profile-chunks.expected"));
  EXPECT_THAT(samples.summary, HasSubstr("1 event of slices"));
  EXPECT_EQ(fold(trace, "auto={read: slices}"), "CrRendererMain;RunTask 3000\n");
}

TEST(TraceSamples, AfterTheFirstMiBAreReadOrNamed) {
  std::vector<std::string> events{R"({"ph":"X","name":"early","cat":"CAT","ts":0,"dur":3})"};
  events.insert(events.end(), 1200, R"({"ph":"i","name":")" + std::string(1000, 'x') + "\"}");
  events.insert(events.end(), {profile_event(1, 1, 0), chunk_event(1, 5, three_nodes, "2,2", "0,7")});
  EXPECT_EQ(fold(replaced(trace_with(events), "CAT", "devtools.timeline")), "a 7\n");
  EXPECT_THAT(failure_of({trace_with(events)}), HasSubstr("set the reader's option read"));
}

TEST(TraceSamples, AreOnTheClockOfTheTraceAndAtTheirLines) {
  const std::string start =
      replaced(profile_event(1, 1, 5'000'000), "}", R"(,"args":{"data":{"startTime":90}}})");
  const std::string chunk = replaced(chunk_event(1, 9, three_nodes, "2,2", "0,1e6"), R"("timeDeltas")",
                                     R"("endTime":3000090,"lines":[4,8],"timeDeltas")");
  EXPECT_EQ(spans({trace_with({start, chunk})}), "+a@5 -a@8");
  EXPECT_THAT(fold(trace_with({start, chunk}), "auto", "samples"),
              AllOf(HasSubstr(R"("line":4)"), HasSubstr(R"("line":8)")));
}

TEST(TraceSamples, MayComeInAnyOrder) {
  std::vector events{profile_event(1, 1, 100), chunk_event(1, 200, three_nodes, "2,3", "10,20"),
                     chunk_event(1, 300, "", "2,3,1", "-5,15,60")};
  std::ranges::sort(events);
  do {
    // The times are 110, 130, 125, 140 and 200.
    EXPECT_EQ(fold(trace_with(events)), "a 20\na;b 70\n");
  } while (std::ranges::next_permutation(events).found);
}

TEST(TraceSamples, StayWithTheirProcessAndThread) {
  EXPECT_EQ(fold(trace_with({profile_event(1, 1, 0), profile_event(2, 2, 0), profile_event(2, 3, 0, 2),
                             chunk_event(2, 9, three_nodes, "3,3", "0,4", 2),
                             chunk_event(2, 9, three_nodes, "2,2", "0,2"),
                             chunk_event(1, 9, three_nodes, "2,2", "0,1"),
                             R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"p"}})",
                             R"({"ph":"M","name":"process_name","pid":2,"args":{"name":"q"}})"}),
                 "auto", "folded={root: tid}"),
            "p-1/1;a 1\nq-2/2;a 2\nq-2/3;a;b 4\n");
}

TEST(TraceSamples, OfTwoProfilesInARowHaveAGapBetweenThem) {
  const std::string trace = trace_with(
      {profile_event(1, 1, 0), chunk_event(1, 9, three_nodes, "2,2", "0,1000000"),
       profile_event(1, 1, 5'000'000), chunk_event(1, 9'000'000, three_nodes, "2,2", "0,2000000")});
  EXPECT_EQ(fold(trace), "a 3000000\n");
  EXPECT_EQ(spans({trace}), "+a@0 -a@1 +a@5 -a@7");
}

TEST(TraceSamples, OfACpuProfileEventLastUntilItsEnd) {
  EXPECT_EQ(
      fold(
          R"j([{"ph":"I","name":"CpuProfile","ts":90,"args":{"data":{"cpuProfile":{"startTime":10,"endTime":50,
      "nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},{"id":2,"callFrame":{}}],
      "samples":[2,2],"timeDeltas":[5,5]}}}}])j"),
      "(anonymous) 35\n");
}

TEST(TraceSamples, BesideTheEventsHaveStackFrames) {
  const std::string members =
      R"(,"samples":[{"ts":"30","tid":"7","sf":1},{"ts":10,"tid":7,"sf":"x","weight":3},
      {"ts":34,"tid":7,"sf":1},{"ts":1,"pid":2,"tid":8,"sf":1},{"ts":3,"pid":2,"tid":8,"sf":1}],
      "stackFrames":{"x":{"name":"b","parent":1},"1":{"name":"a"}})";
  const std::string name = R"({"ph":"M","name":"thread_name","pid":5,"tid":7,"args":{"name":"js"}})";
  const Outcome outcome = convert({trace_with({name}, members)});
  // The last sample of a thread lasts as long as the others typically do, if weights are stated.
  EXPECT_EQ(outcome.output, "a 4\njs;a 8\njs;a;b 20\n");
  EXPECT_THAT(outcome.summary, HasSubstr("7 samples"));
  EXPECT_THAT(failure_of({trace_with({name}, replaced(members, R"({"name":"a"})", R"({"parent":"x"})"))}),
              HasSubstr("cycle"));
  EXPECT_THAT(failure_of({trace_with({name}, replaced(members, "stackFrames", "other"))}),
              HasSubstr("no stackFrames"));
}

TEST(TraceSamples, ThatCannotBePlacedAreCounted) {
  const Outcome outcome =
      convert({trace_with({profile_event(1, 1, 0), chunk_event(1, 9, three_nodes, "2,2", "0,1"),
                           chunk_event(2, 9, three_nodes, "2,2,2", "0,1,1")})});
  EXPECT_EQ(outcome.output, "a 1\n");
  EXPECT_THAT(outcome.summary, HasSubstr("3 samples of a profile whose Profile event is missing"));
  EXPECT_THAT(failure_of({R"([{"ph":"X","name":"a","ts":0,"dur":3}])", read_samples}),
              HasSubstr("a trace has no samples"));
}

TEST(TraceSamples, ThatAreDamagedAreRefusedWithTheirLine) {
  const auto failure_with = [](const std::string& nodes, const std::string& samples,
                               const std::string& deltas) {
    return failure_of({trace_with({profile_event(1, 1, 0), chunk_event(1, 9, nodes, samples, deltas)})});
  };
  EXPECT_THAT(failure_with(three_nodes, "2,2", "1"), HasSubstr("in0:2: samples and timeDeltas differ"));
  EXPECT_THAT(failure_with(three_nodes, "2,2", "1,null"), HasSubstr("in0:2: item 2 of timeDeltas"));
  EXPECT_THAT(failure_with(three_nodes, "2,2", "9e15,9e15"), HasSubstr("in0:2: timeDeltas add up"));
  EXPECT_THAT(failure_with(three_nodes, "8", "1"), HasSubstr("not listed"));
  EXPECT_THAT(failure_with(replaced(three_nodes, R"("parent":1)", R"("parent":3)"), "2", "1"),
              HasSubstr("in0:2: its nodes go in a cycle"));
  EXPECT_THAT(failure_with(replaced(three_nodes, R"("id":3)", R"("id":2)"), "2", "1"),
              HasSubstr("node 2 is listed twice"));
  EXPECT_THAT(failure_of({data("browser/chromium-trace.json").substr(0, 12'000), read_samples}),
              HasSubstr("the JSON is cut off"));
}

}  // namespace
}  // namespace stackpipe::test
