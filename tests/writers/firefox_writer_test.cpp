#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(FirefoxWriter, ARoundTripKeepsEveryStacksValues) {
  std::mt19937 random(3);
  for (const std::string& input :
       {data("perf/dwarf-inline.perf"), data("perf/tracepoint.perf"), data("perf/no-time.perf"),
        data("folded/py-spy.folded"), data("pprof/cpu.pb.gz"), data("pprof/heap.pb.gz"),
        data("other/jstack.txt"), data("other/node.cpuprofile"), data("browser/gecko.json.gz"),
        random_perf(random, 500), json_samples({"", "0x10", "", "a;f(int)", ""})}) {
    const std::string written = fold(input, "auto", "firefox");
    for (const std::string to : {"folded={granularity: line, root: tid}", "folded={metric: samples}"})
      EXPECT_EQ(fold(written, "auto", to), fold(input, "auto", to)) << to << " of " << input.substr(0, 60);
  }
  const std::string calls = data("events/clang-time-trace.json");
  EXPECT_EQ(fold(fold(calls, "auto", "firefox")), fold(calls));
}

TEST(FirefoxWriter, ARoundTripKeepsInliningAndModules) {
  const std::string written = fold(data("perf/dwarf-inline.perf"), "auto", "firefox");
  EXPECT_THAT(fold(written, "auto", "samples"),
              HasSubstr(R"([{"name":"_start","module":"/opt/demo/ledger/ledger"},)"
                        R"({"name":"__libc_start_main_impl","inlined":true},)"));
}

TEST(FirefoxWriter, MarksWhereAThreadIsIdle) {
  const std::string input = R"({"stackpipe": 1, "time_unit": "s", "period": 1}
{"ts": 10, "stack": ["a"]}
{"ts": 11, "stack": ["a", "b"]}
{"ts": 20, "stack": ["a"]}
)";
  const std::string written = fold(input, "auto", "firefox");
  EXPECT_THAT(written,
              AllOf(HasSubstr(R"("timeDeltas":[0,1000,1000,8000,1000])"),
                    HasSubstr(R"("stack":[0,1,null,0,null])"), HasSubstr(R"("weight":[1,1,0,1,0])")));
  EXPECT_EQ(spans({written}), "+a@0 +b@1 -b@2 -a@2 +a@10 -a@11");
}

TEST(FirefoxWriter, WeightsHaveTheMetricsUnit) {
  const std::string cpu = data("pprof/cpu.pb.gz");
  EXPECT_THAT(fold(cpu, "auto", "firefox"), HasSubstr(R"("weightType":"tracing-ms")"));
  EXPECT_THAT(convert({fold(cpu, "auto", "firefox")}).summary, HasSubstr("cpu (nanoseconds)"));
  EXPECT_THAT(fold(cpu, "auto", "firefox={metric: samples}"), HasSubstr(R"("weightType":"samples")"));
  EXPECT_THAT(fold(data("pprof/heap.pb.gz"), "auto", "firefox"), HasSubstr(R"("weightType":"bytes")"));
}

TEST(FirefoxWriter, ReplacesOnlyItsOwnOutput) {
  const Folder folder;
  folder.write("in.perf", data("perf/node.perf"));
  ASSERT_EQ(folder.shell("stackpipe convert in.perf --jobs 1 -o out.firefox.json").status, 0);
  const std::string first = folder.read("out.firefox.json");
  EXPECT_EQ(folder.shell("stackpipe convert in.perf --jobs 4 -o out.firefox.json").status, 0);
  EXPECT_EQ(folder.read("out.firefox.json"), first);
  folder.write("saved.firefox.json", replaced(first, "\n", ""));
  EXPECT_NE(folder.shell("stackpipe convert in.perf -o saved.firefox.json").status, 0);
}

}  // namespace
}  // namespace stackpipe::test
