// Addresses, functions, events and waits, from readers through stored files to writers.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string unsymbolized =
    "PeriodType: cpu nanoseconds\nPeriod: 1000\nSamples:\nsamples/count cpu/nanoseconds\n"
    "   2   2000: 1 3\n   1   1000: 2 3\n"
    "Locations\n  1: 0x401010 M=1\n  2: 0x401020 M=1\n  3: 0x7f0040 M=2 start /lib/start.c:12 s=9\n"
    "Mappings\n1: 0x400000/0x500000/0x1000 /bin/app 0123456789abcdef\n2: 0x7f0000/0x7f1000/0x0 /lib/libc.so "
    "89abcdef [FN]\n";

const std::string two_events =
    R"({"stackpipe":2,"metrics":[{"name":"cycles"},{"name":"faults"}],"inputs":[)"
    R"({"event":"cycles","measures":["cycles"],"period":0.001},{"event":"faults","measures":["faults"],"period":0.5}]})"
    "\n"
    R"({"ts":1,"stack":["main","spin"],"weight":700,"count":3})"
    "\n"
    R"({"ts":1.0005,"stack":["main","touch"],"weight":20,"count":2,"thread":{"input":1}})"
    "\n";

std::string samples_of(const std::string& input) { return fold(input, "auto", "samples"); }

std::string as_partial(const std::string& input) {
  const Folder folder;
  return folder.shell("stackpipe convert --partial -", input).out;
}

TEST(Addresses, SurviveEveryFormatThatHasThem) {
  const std::string direct = samples_of(unsymbolized);
  EXPECT_THAT(
      direct,
      AllOf(
          HasSubstr(
              R"({"name":"[app]","module":"/bin/app","unsymbolized":true,"address":"0x401020","mapping_start":"0x400000",)"
              R"("mapping_limit":"0x500000","file_offset":"0x1000","build_id":"0123456789abcdef"})"),
          HasSubstr(R"("line":12,"start_line":9,"address":"0x7f0040")")));
  for (const std::string& stored : {direct, fold(unsymbolized, "auto", "pprof"), as_partial(unsymbolized)})
    EXPECT_EQ(samples_of(stored), direct);
}

TEST(Addresses, AreWarnedOfWhereOnlyNamesShow) {
  for (const std::string& input :
       {unsymbolized, fold(unsymbolized, "auto", "pprof"), as_partial(unsymbolized)}) {
    const Outcome outcome = convert({input});
    EXPECT_EQ(outcome.output, "start;[app] 3000\n");
    EXPECT_THAT(summarize(outcome.report, true),
                testing::AnyOf(HasSubstr("'[app]' have only an address"),
                               HasSubstr("give the build 0123456789abcdef")));
    EXPECT_THAT(summarize(convert({.input = input, .to = "pprof"}).report, true),
                Not(HasSubstr("only an address")));
  }
}

TEST(Addresses, GiveWayToANameFromAFilter) {
  const Outcome renamed =
      convert({.input = unsymbolized, .filters = {"rename={match: '.app.', to: ours}"}, .to = "pprof"});
  EXPECT_EQ(fold(renamed.output), "start;ours 3000\n");
}

TEST(Functions, OfOneNameAndFileStayApartByTheirFirstLine) {
  const std::string input = R"({"stack":[{"name":"handler","file":"a.js","start_line":3}]})"
                            "\n"
                            R"({"stack":[{"name":"handler","file":"a.js","start_line":40}]})"
                            "\n";
  EXPECT_THAT(samples_of(fold(input, "auto", "pprof")),
              AllOf(HasSubstr(R"("start_line":3})"), HasSubstr(R"("start_line":40})")));
  EXPECT_EQ(fold(input), "handler 2\n");
}

TEST(Events, EachHasItsOwnMetricAndSampleCount) {
  for (const std::string& input : {two_events, samples_of(two_events), as_partial(two_events)}) {
    const Outcome outcome = convert({input});
    EXPECT_EQ(outcome.output, "main;spin 700\n");
    EXPECT_THAT(outcome.summary, AllOf(HasSubstr("3 samples in 1 thread"), HasSubstr("other metrics")));
    EXPECT_EQ(fold(input, "auto", "folded={metric: faults}"), "main;touch 20\n");
    EXPECT_EQ(fold(input, "auto", "folded={metric: samples}"), "main;spin 3\n");
  }
  EXPECT_EQ(fold(fold(two_events, "auto", "pprof"), "auto", "folded={metric: faults}"), "main;touch 20\n");
}

TEST(Events, DoNotShareATimeline) {
  EXPECT_EQ(spans({two_events}), "+main@1 +spin@1 -spin@1.003 -main@1.003");
  EXPECT_THAT(fold(two_events, "auto", "chrome"), HasSubstr(R"({"name":"profile"})"));
}

TEST(Waits, LastJustTheirDuration) {
  const std::string input =
      R"({"stackpipe":1,"period":1})"
      "\n"
      R"({"ts":1,"stack":["read"],"wait":true,"period":4,"count":2,"labels":{"state":"D"}})"
      "\n"
      R"({"ts":6,"stack":["read"]})"
      "\n";
  for (const std::string& form : {input, samples_of(input)})
    EXPECT_EQ(spans({form}), "+read@1 -read@5 +read@6 -read@7");
  EXPECT_EQ(spans({.input = input, .filters = {"time_range={from: 1s, to: 2s}"}}), "+read@2 -read@3");
  const std::string many = input + repeated(R"({"ts":9,"stack":[]})"
                                            "\n",
                                            50);
  EXPECT_EQ(convert({.input = many, .to = "samples", .settings = {.samples_held = 4}}).output,
            samples_of(many));
}

TEST(Needs, AreAllMerged) {
  Needs all{.labels = {.keys = {"a"}}};
  all.add({Order::global,
           true,
           Needs::Time::shown,
           true,
           {WantedLabels::Others::all, {"b"}},
           Needs::Baseline::required,
           Needs::Runs::apart,
           true,
           true,
           true,
           Needs::Addresses::unnamed,
           true});
  all.add({});
  const auto& [order, survey, time, counts, labels, baseline, runs, inputs, metrics, squares, addresses,
               lines] = all;
  EXPECT_TRUE(survey && counts && inputs && metrics && squares && lines && labels.has_all());
  EXPECT_EQ(std::tuple(order, time, baseline, runs, addresses),
            std::tuple(Order::global, Needs::Time::shown, Needs::Baseline::required, Needs::Runs::apart,
                       Needs::Addresses::unnamed));
  EXPECT_THAT(labels.keys, ElementsAre("a", "b"));
}

TEST(Labels, HoldNumbersWithUnits) {
  EXPECT_EQ(LabelNumber::parse("-12 ms").value().number, -12);
  EXPECT_EQ(LabelNumber::parse("-12 ms").value().unit, "ms");
  EXPECT_EQ(LabelNumber::parse("7").value().unit, "");
  for (const char* text : {"", "007", "1.5 ms", "12 monkeys", "12 ", "v2"})
    EXPECT_FALSE(LabelNumber::parse(text)) << text;
}

}  // namespace
}  // namespace stackpipe::test
