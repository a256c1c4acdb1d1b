#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(PprofReader, AllFormsOfOneProfileAgree) {
  const std::string raw = fold(data("pprof/cpu.raw.txt"));
  EXPECT_EQ(total_of(raw), 2'530'000'000);
  EXPECT_EQ(self_of(raw, "main.mix"), 2'070'000'000);
  EXPECT_EQ(fold(data("pprof/cpu.traces.txt")), raw);
  EXPECT_EQ(fold(data("pprof/cpu.traces-lines.txt")), raw);
  EXPECT_EQ(self_of(fold(data("pprof/cpu.top.txt")), "main.mix"), 2'070'000'000);
}

TEST(PprofReader, EverySampleTypeIsAMetric) {
  const std::string heap = data("cases/pprof-raw-heap.pprof");
  EXPECT_EQ(fold(heap, "pprof", "folded={metric: alloc_objects}"),
            "main.main;main.cache 10\nmain.main;main.load 90\n");
  EXPECT_EQ(total_of(fold(
                replaced(replaced(heap, "[dflt]", ""), "alloc_space/bytes", "alloc_space/kilobytes[dflt]"))),
            133'120 * 1024);
  EXPECT_THAT(convert({heap}).summary, HasSubstr("2 records"));
  EXPECT_THAT(convert({data("pprof/cpu.raw.txt")}).summary, HasSubstr("253 samples"));
}

TEST(PprofReader, KeepsLabelsLinesAndInlining) {
  for (const char* file : {"pprof/cpu.raw.txt", "pprof/cpu.traces-lines.txt"}) {
    EXPECT_THAT(fold(data(file), "pprof", "samples"),
                AllOf(HasSubstr(R"("labels":{"route":"GET /balance","tenant":"acme corp"})"),
                      HasSubstr(R"("file":"example.com/ledger/main.go","line":20,"inlined":true)")));
  }
  EXPECT_THAT(fold(data("pprof/goroutine.debug1.txt"), "pprof", "samples"),
              HasSubstr(R"("labels":{"queue":"mail out"})"));
}

// The figures are those of go tool pprof on the same profiles.
TEST(PprofReader, ScalesDebugProfilesAsPprofDoes) {
  const auto total = [](const char* file) { return static_cast<double>(total_of(fold(data(file)))); };
  EXPECT_NEAR(total("pprof/heap.debug1.txt"), 3'567'383, 36'000);
  EXPECT_NEAR(total("pprof/heap.traces.txt"), 3'567'383, 36'000);
  EXPECT_NEAR(total("pprof/mutex.debug1.txt"), 375'703'079, 10);
  EXPECT_EQ(self_of(fold(data("pprof/goroutine.debug1.txt")), "main.waitMail"), 6);
  EXPECT_EQ(fold("--- contention:\ncycles/second=2000000000\nsampling period=10\n100 3 @ 0x2 0x1\n"),
            "0x1;0x2 500\n");
}

TEST(PprofReader, SaysThatTopIsFlatAndPartial) {
  EXPECT_THAT(convert({data("pprof/cpu.top.txt")}).summary,
              AllOf(HasSubstr("is flat"), HasSubstr("only 94.47%")));
}

TEST(PprofReader, NamesMayHoldSpacesAndLocationsMayHaveNone) {
  EXPECT_EQ(fold("PeriodType: cpu nanoseconds\nSamples:\nsamples/count\n  3: 1 2 3\nLocations\n"
                 "  1: 0x10 M=1 operator new(unsigned long) /my src/new.cc:5:0 s=4(_Znwm)\n  2: 0x20 M=1\n  "
                 "3: 0x30\n"
                 "Mappings\n1: 0x0/0x100/0x0 /lib/libc.so 0123456789abcdef [FN][FL]\n"),
            "0x30;[libc.so];operator new(unsigned long) 3\n");
}

TEST(PprofReader, ACutOffFileLosesNothingSilently) {
  const std::string raw = data("cases/pprof-raw-heap.pprof");
  const Outcome outcome = convert({raw.substr(0, raw.find("main.cache") + 6)});
  EXPECT_EQ(outcome.output, "main.main;main.load 2048\n");
  EXPECT_THAT(outcome.summary, HasSubstr("a location of this sample is not listed"));
  const std::string debug = data("pprof/goroutine.debug1.txt");
  EXPECT_THAT(convert({debug.substr(0, debug.rfind("#\t"))}).summary, HasSubstr("perhaps cut short"));
  EXPECT_THAT(convert({debug}).summary, Not(HasSubstr("warning")));
  const std::string traces = data("pprof/cpu.traces.txt");
  EXPECT_THAT(convert({traces.substr(0, traces.rfind("runtime.") + 3)}).summary,
              HasSubstr("the last record is cut off"));
}

TEST(PprofReader, RefusesWhatCannotBeAddedUp) {
  EXPECT_THAT(failure_of({repeated(data("pprof/cpu.raw.txt"), 2)}), HasSubstr("a second profile"));
  EXPECT_THAT(failure_of({data("pprof/cpu.traces.txt") + data("pprof/heap.traces.txt")}),
              HasSubstr("both 'cpu' and 'inuse_space'"));
  EXPECT_THAT(convert({replaced(data("pprof/cpu.traces.txt"), " 300ms", "-300ms")}).summary,
              HasSubstr("is read as a comparison"));
}

}  // namespace
}  // namespace stackpipe::test
