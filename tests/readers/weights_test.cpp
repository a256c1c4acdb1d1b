#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string jfr_event(const std::string& type, const std::string& field, const std::string& function,
                      int second = 5) {
  return fmt::format(
      "{} {{\n  startTime = 12:30:{:02}.000\n{}  eventThread = \"t\" (javaThreadId = 1)\n  stackTrace = [\n  "
      "  {}() line: 9\n  ]\n}}\n\n",
      type, second, field.empty() ? "" : "  " + field + '\n', function);
}

TEST(JfrWeights, OfAllocationsAreTheirBytes) {
  const Outcome outcome =
      convert({data("other/jfr-alloc-weight.txt"), "jfr={event: ObjectAllocationSample}"});
  EXPECT_EQ(outcome.output, "main;Till.main;Till.cache 67108864\nmain;Till.main;Till.note 1536\n");
  EXPECT_THAT(outcome.summary, HasSubstr("allocated (bytes)"));
  EXPECT_EQ(fold(jfr_event("jdk.ObjectAllocationInNewTLAB", "allocationSize = 16 bytes\n  tlabSize = 1,5 kB",
                           "A.f"),
                 "jfr={event: ObjectAllocationInNewTLAB}"),
            "t;A.f 1536\n");
  EXPECT_EQ(fold(jfr_event("jdk.ObjectAllocationOutsideTLAB", "allocationSize = 1 byte", "A.f"),
                 "jfr={event: ObjectAllocationOutsideTLAB}"),
            "t;A.f 1\n");
}

TEST(JfrWeights, OfWaitsAreTheirDurations) {
  for (const std::string type : {"jdk.JavaMonitorEnter", "jdk.ThreadPark", "jdk.SocketRead"}) {
    const std::string text = repeated(jfr_event(type, "duration = 1.50 ms", "A.often"), 3) +
                             jfr_event(type, "duration = 2 m 3 s", "A.long") + jfr_event(type, "", "A.never");
    EXPECT_EQ(fold(text, "jfr={event: " + type + '}'), "t;A.long 123000000000\nt;A.often 4500000\n");
  }
  EXPECT_EQ(spans({jfr_event("jdk.ThreadPark", "duration = 2.00 s", "A.f", 0) +
                       jfr_event("jdk.ThreadPark", "duration = 1.00 s", "A.f", 3),
                   "jfr={event: ThreadPark}"}),
            "+A.f@45000 -A.f@45002 +A.f@45003 -A.f@45004");
}

TEST(JfrWeights, OfBatchedSamplesAreTheirNumber) {
  EXPECT_EQ(fold(jfr_event("profiler.WallClockSample", "samples = 40", "A.f"),
                 "jfr={event: profiler.WallClockSample}"),
            "t;A.f 40\n");
}

TEST(JfrWeights, ThatAreNoAmountsAreReported) {
  const std::string type = "jdk.ObjectAllocationSample";
  EXPECT_THAT(convert({jfr_event(type, "weight = 8 bytes", "A.f") + jfr_event(type, "weight = N/A", "A.g"),
                       "jfr={event: " + type + '}'})
                  .summary,
              HasSubstr("the event's weight is missing or is no amount: 'N/A'"));
}

TEST(NegativeValues, MakeTheirMetricAComparison) {
  const std::string delta =
      "Samples:\nalloc/bytes[dflt] inuse/bytes\n 90 -40: 1\n 10 10: 2\nLocations\n 1: 0x1 M=1 f a.c:1 s=0\n "
      "2: 0x2 M=1 g a.c:2 s=0\nMappings\n";
  const Outcome allocations = convert({delta});
  EXPECT_EQ(allocations.output, "f 90\ng 10\n");
  EXPECT_THAT(summarize(allocations.report, true), IsEmpty());
  EXPECT_EQ(fold(delta, "auto", "folded={metric: inuse}"), "f 40 0\ng 0 10\n");
  EXPECT_THAT(failure_of({delta, "auto", {}, "speedscope={metric: inuse}"}), HasSubstr("negative: zero"));
  EXPECT_THAT(summarize(convert({.input = delta, .to = "pprof"}).report, true),
              HasSubstr("'inuse' has negative values, and is left out"));
}

TEST(NegativeValues, CountAsZeroOnlyOnRequest) {
  const Outcome outcome = convert({data("cases/pprof-delta-allocs.pprof"),
                                   "auto={negative: zero}",
                                   {},
                                   "speedscope={metric: inuse_space}"});
  EXPECT_THAT(summarize(outcome.report, true), HasSubstr("1 negative value of inuse_space"));
}

TEST(Austin, CountsMicrosecondsOrBytes) {
  const std::string text = data("cases/austin-meta.txt");
  EXPECT_THAT(convert({text}).summary, AllOf(HasSubstr("2 samples in 1 thread; weight (us) totals 400 µs"),
                                             Not(HasSubstr("warning"))));
  EXPECT_THAT(convert({replaced(text, "wall", "memory")}).summary, HasSubstr("totals 400 B"));
  EXPECT_THAT(failure_of({replaced(text, "wall", "full")}), HasSubstr("--full"));
}

}  // namespace
}  // namespace stackpipe::test
