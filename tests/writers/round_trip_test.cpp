#include <protozero/pbf_reader.hpp>

#include "readers/shared/spill_queues.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

/// In the form of `spans`, for one thread.
std::string perfetto_spans(const std::string& trace) {
  const auto field = [](std::string_view message, std::uint32_t number) {
    protozero::pbf_reader reader(message.data(), message.size());
    if (!reader.next(number)) return std::string();
    return reader.wire_type() == protozero::pbf_wire_type::varint ? std::to_string(reader.get_uint64())
                                                                  : reader.get_string();
  };
  std::map<std::string, std::string> names;
  std::vector<std::string> open;
  std::string text;
  for (protozero::pbf_reader packets(trace); packets.next(1);) {
    const std::string packet = packets.get_string();
    const std::string interned = field(field(packet, 12), 2);
    if (!interned.empty()) {
      EXPECT_TRUE(names.emplace(field(interned, 1), field(interned, 2)).second);
    }
    const std::string event = field(packet, 11);
    if (event.empty()) continue;
    const bool begins = field(event, 9) == "1";
    if (begins) open.push_back(names.at(field(event, 10)));
    text += (text.empty() ? "" : " ") + ((begins ? "+" : "-") + open.back()) + '@' +
            format_decimal(std::stoll(field(packet, 8)), 9);
    if (!begins) open.pop_back();
  }
  return text;
}

TEST(RoundTrip, KeepsEveryStacksValue) {
  std::mt19937 random(2);
  for (const std::string& input :
       {data("perf/dwarf-inline.perf"), data("perf/tracepoint.perf"), data("perf/no-time.perf"),
        data("folded/py-spy.folded"), data("pprof/cpu.pb.gz"), data("pprof/heap.pb.gz"),
        data("other/jstack.txt"), data("other/bpftrace.txt"), random_perf(random, 500),
        json_samples({"", "a", "", "a;b", ""})}) {
    for (const std::string to :
         {"pprof", "speedscope", "speedscope={type: sampled}", "speedscope={type: evented}", "samples"}) {
      if (to.ends_with("evented}") && (input.starts_with("\x1f\x8b") || input.starts_with("Attaching")))
        continue;
      const std::string written = fold(input, "auto", to);
      EXPECT_EQ(fold(written), fold(input)) << to << " of " << input.substr(0, 60);
      if (to != "pprof") continue;
      EXPECT_EQ(fold(written, "auto", "folded={metric: samples}"),
                fold(input, "auto", "folded={metric: samples}"));
    }
  }
}

TEST(RoundTrip, KeepsTheTimeOfCalls) {
  for (const std::string& input : {data("events/clang-time-trace.json"), data("other/node.cpuprofile")}) {
    EXPECT_EQ(fold(fold(input, "auto", "speedscope")), fold(input));
    EXPECT_EQ(total_of(fold(fold(input, "auto", "chrome={events: begin-end}"))), total_of(fold(input)));
    EXPECT_EQ(total_of(fold(fold(input, "auto", "pprof"))), 1000 * total_of(fold(input)));
  }
}

TEST(Perfetto, HasTheExactSpansWithEachNameOnce) {
  for (const std::string& input :
       {data("other/node.cpuprofile"),
        std::string("a 0.001 b\nb 0.002 b\nb 0.003 e\nb 0.003 b\nb 0.004 e\na 1 e\n")})
    EXPECT_EQ(perfetto_spans(fold(input, "auto", "perfetto")), spans({input}));
}

TEST(SpillQueues, GiveBackWhatWasSpilled) {
  const Folder folder;
  SpillQueues queues(folder.path(), 30);
  for (int i = 0; i < 100; ++i) queues.put(i % 3, i);
  SpillQueues::Cursor cursor(queues, 1);
  int expected = 1;
  for (int item = 0; cursor.get(item); expected += 3) EXPECT_EQ(item, expected);
  EXPECT_EQ(expected, 100);
}

TEST(Perfetto, LeavesOutWhatIsTooDeepForTheViewer) {
  const auto trace_of = [](std::size_t depth) {
    return convert({.input = "main" + repeated(";f", depth - 1) + " 2\nmain 8\n", .to = "perfetto"});
  };
  EXPECT_EQ(trace_of(600).output, trace_of(255).output);
  EXPECT_THAT(summarize(trace_of(600).report, true), HasSubstr("leaves out 345 spans"));
  EXPECT_THAT(summarize(trace_of(255).report, true), IsEmpty());
}

TEST(RoundTrip, ThroughSpeedscopeKeepsTheTimeOfEmptyStacks) {
  const std::string log = "main 0 b\nf 10 b\nf 30 e\nmain 100 e\nmain 200 b\nmain 205 e\n";
  for (const std::string type : {"evented", "sampled"})
    EXPECT_EQ(fold(convert({log, "calls", {"hide=main"}, "speedscope={type: " + type + '}'}).output),
              "[empty] 85\nf 20\n");
}

}  // namespace
}  // namespace stackpipe::test
