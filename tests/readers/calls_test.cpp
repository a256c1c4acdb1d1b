#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string log(const std::string& events) { return replaced(events, ", ", "\n") + '\n'; }

const std::string nested = log("foo 10 b, bar 20 b, bar 50 e, foo 100 e");

TEST(CallsReader, GivesEachGapToTheFunctionOnTop) {
  EXPECT_EQ(fold(nested), "foo 60\nfoo;bar 30\n");
  EXPECT_EQ(fold(log("bar 50 e, foo 100 e, foo 10 b, bar 20 b")), fold(nested));
  EXPECT_EQ(fold(nested, "calls={end_inclusive: true}"), "foo 60\nfoo;bar 31\n");
  EXPECT_EQ(fold(log("f 0 b, f 1.5 e, g 5 b, g 6 e"), "calls={time_unit: ms}"), "f 1.5\ng 1\n");
}

TEST(CallsReader, TakesOtherSpellings) {
  EXPECT_EQ(fold("my fn,1,BEGIN\n\"a, b\"\t2\tStart\na, b , 4 , End\nmy fn 9 E\n"),
            "my fn 6\nmy fn;a, b 2\n");
}

TEST(CallsReader, KeepsCallsApartOnATimeline) {
  EXPECT_EQ(spans({log("m 0 b, f 0 b, f 1 e, f 1 b, f 1 e, g 1 b, g 3 e, m 3 e, m 5 b, m 6 e"),
                   "calls={time_unit: s}"}),
            "+m@0 +f@0 -f@1 +f@1 -f@1 +g@1 -g@3 -m@3 +m@5 -m@6");
  EXPECT_THAT(
      convert({log("m 0 b, f 10 b, f 20 e, m 9000 e"), "calls={time_unit: ns}", {}, "chrome"}).summary,
      HasSubstr("leaves out 1 span"));
}

TEST(CallsReader, CountsGapsOfNoLengthWhereverTheyShow) {
  const std::string touching = log("m 0 b, f 0 b, f 4 e, g 4 b, g 4 e, m 4 e");
  const Outcome by_time = convert({touching});
  EXPECT_EQ(by_time.output, "m;f 4\n");
  EXPECT_THAT(by_time.summary, HasSubstr("5 records"));
  EXPECT_EQ(fold(touching, "auto", "folded={metric: samples}"), "m 3\nm;f 1\nm;g 1\n");
  EXPECT_THAT(convert({touching, "auto", {"hide=g"}}).summary, HasSubstr("of 1 record"));
}

TEST(CallsReader, SkipsAnEndThatDoesNotMatch) {
  const Outcome outcome = convert({log("f 0 b, g 5 e, f 10 e, f 11 e")});
  EXPECT_EQ(outcome.output, "f 10\n");
  EXPECT_THAT(outcome.summary,
              AllOf(HasSubstr("in0:2: an end without a begin"), HasSubstr("in0:4: an end without a begin")));
}

TEST(CallsReader, MarksUnfinishedCallsEverywhere) {
  const std::string open = log("foo 0 b, bar 10 b, bar 30 e");
  EXPECT_EQ(fold(open), "foo 10\nfoo;bar 20\n");
  EXPECT_EQ(fold(open, "calls={trace_end: 100}"), "foo 80\nfoo;bar 20\n");
  EXPECT_THAT(convert({open}).summary, HasSubstr("1 call without an end"));
  EXPECT_THAT(fold(open, "auto", "chrome"),
              HasSubstr(R"("foo","cat":"cpu","ph":"X","ts":0,"dur":29,"args":{"unfinished":true})"));
  EXPECT_THAT(fold(open, "auto", "flamegraph"), HasSubstr("100%, unfinished"));
  EXPECT_THAT(fold(open, "auto", "top"), HasSubstr("1*"));
}

TEST(CallsReader, RefusesTheSamplingFilters) {
  for (const char* filter : {"min_count", "smooth", "min_samples"}) {
    EXPECT_THAT(failure_of({nested, "auto", {filter}}),
                AllOf(StartsWith("usage:"), HasSubstr("min_duration")));
  }
}

TEST(ChromeReader, NestsByLengthInAnyOrder) {
  const std::string events = R"({"ph": "X", "name": "child", "ts": 0, "dur": 2, "pid": 1, "tid": 1},
      {"ph": "E", "ts": 7, "pid": 1, "tid": 1}, {"ph": "B", "name": "middle", "ts": 0, "pid": 1, "tid": 1},
      {"ph": "X", "name": "parent", "ts": 0, "dur": 10.5, "pid": 1, "tid": 1}, {"ph": "i", "name": "mark", "ts": 3},
      {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "ui"}})";
  for (const std::string& trace :
       {"# comment\n[" + replaced(events, "\"pid\": 1", "\"pid\": 1.0") + ']', '[' + events + ",\n",
        R"({"a": 1, "traceEvents" : [)" + events + "],\n\"b\": [1]}"}) {
    const Outcome outcome = convert({trace});
    EXPECT_EQ(outcome.output, "ui;parent 3.5\nui;parent;middle 5\nui;parent;middle;child 2\n");
    EXPECT_THAT(outcome.summary, AllOf(HasSubstr("1 event of the phase 'i'"), Not(HasSubstr("skipped"))));
  }
  EXPECT_THAT(convert({'[' + events + R"(, {"ph": "X", "na)"}).summary,
              HasSubstr("the last record is cut off"));
}

TEST(ChromeReader, PairsUnsortedCallsThatTouch) {
  EXPECT_EQ(fold(R"([{"ph": "B", "name": "b", "ts": 10}, {"ph": "E", "name": "b", "ts": 20},
                     {"ph": "B", "name": "a", "ts": 0}, {"ph": "E", "name": "a", "ts": 10}])"),
            "a 10\nb 10\n");
}

TEST(ChromeReader, KeepsThreadsApartWhoseIdsDifferPast64Bits) {
  EXPECT_EQ(fold(R"([{"ph": "X", "name": "a", "ts": 0, "dur": 5, "tid": 1},
                     {"ph": "X", "name": "b", "ts": 1, "dur": 2, "tid": 18446744073709551617}])"),
            "18446744073709551617;b 2\na 5\n");
}

TEST(ChromeReader, LeavesOutASecondTraceAndSaysSo) {
  for (const std::string event :
       {R"({"ph":"X","name":"a","ts":0,"dur":5})", R"({ "ph" : "X", "name" : "a", "ts" : 0, "dur" : 5 })",
        "{\"ph\"  \t\r\n: \"X\", \"name\": \"a\", \"ts\": 0, \"dur\": 5}"}) {
    const std::string long_array = '[' + repeated(event + ",\n", 20'000) + event + ']';
    for (const std::string& first :
         {'[' + event + ']', '[' + event + ",]\n\n", R"({"traceEvents":[)" + event + "]}"}) {
      const Outcome outcome = convert({first + long_array});
      EXPECT_EQ(outcome.output, "a 5\n") << first;
      EXPECT_THAT(outcome.summary, HasSubstr("20,001 events outside the first traceEvents")) << first;
    }
  }
}

TEST(ChromeReader, SaysThatACutOffTraceLacksCallers) {
  const std::string callee = R"([{"ph":"X","name":"a","ts":0,"dur":5})";
  EXPECT_THAT(convert({callee + ","}).summary, HasSubstr("lacks the callers"));
  EXPECT_THAT(convert({callee + R"(,{"ph":"X","du)"}).summary,
              AllOf(HasSubstr("lacks the callers"), HasSubstr(R"("du')")));
  EXPECT_THAT(convert({callee + ",}]"}).summary,
              AllOf(Not(HasSubstr("lacks the callers")), HasSubstr("a value is missing")));
}

TEST(ChromeReader, PlacesACallOfNoLengthByItsTimeAlone) {
  EXPECT_EQ(fold(R"([{"ph":"X","name":"a","ts":0,"dur":5}, {"ph":"X","name":"first","ts":0,"dur":0},
                     {"ph":"B","name":"last","ts":5}, {"ph":"E","name":"last","ts":5}])",
                 "auto", "folded={metric: samples}"),
            "a 2\na;first 1\nlast 1\n");
}

TEST(CallsReader, GivesTheCallerOfACallOfNoLength) {
  EXPECT_THAT(fold(log("m 0 b, z 5 b, z 5 e, m 9 e"), "auto", "top={peek: z, format: json}"),
              HasSubstr(R"("callers": [{"name": "m", "total": 0}])"));
}

TEST(CallsReader, AddsUpWithAnotherSpellingOfItsUnit) {
  const Outcome outcome =
      convert({.input = nested,
               .more_inputs = {R"({"stackpipe": 1, "metrics": [{"name": "time", "unit": "microseconds"}]}
{"stack": ["foo"], "weight": 4})"}});
  EXPECT_EQ(outcome.output, "foo 64\nfoo;bar 30\n");
  EXPECT_THAT(failure_of({.input = nested,
                          .more_inputs = {R"({"stackpipe": 1, "metrics": [{"name": "time", "unit": "ticks"}]}
{"stack": ["foo"], "weight": 4})"}}),
              HasSubstr("cannot be added up"));
}

TEST(ChromeReader, SplitsACallThatOutlastsItsCaller) {
  const std::string trace =
      R"([{"ph": "X", "name": "a", "ts": 0, "dur": 5}, {"ph": "X", "name": "b", "ts": 3, "dur": 9},
      {"ph": "X", "name": "c", "ts": 8, "dur": 1}])";
  const Outcome outcome = convert({trace});
  EXPECT_EQ(outcome.output, "a 3\na;b 2\nb 6\nb;c 1\n");
  EXPECT_THAT(outcome.summary, HasSubstr("1 call split in two"));
  EXPECT_EQ(
      Folder().shell("stackpipe convert --to 'budget={rules: [{match: ^b$, total: 8us}]}'", trace).status, 3);
}

std::string overlapping_calls(const std::vector<std::pair<int, int>>& starts_and_lengths) {
  std::string text;
  for (int number = 0; const auto& [start, length] : starts_and_lengths)
    text += fmt::format(R"({}{{"ph":"X","name":"f{}","ts":{},"dur":{}}})", text.empty() ? "[" : ",\n",
                        number++, start, length);
  return text + ']';
}

TEST(Property, CallsThatOverlapKeepTheirLengths) {
  std::mt19937 random(31);
  for (int round = 0; round < 50; ++round) {
    std::vector<std::pair<int, int>> calls(12);
    for (auto& call : calls) call = {random() % 30, random() % 15};
    std::map<std::string, double> totals;
    const std::string stacks = fold(overlapping_calls(calls));
    for (std::string_view rest = stacks; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      const double length = std::stod(std::string(take_last_word(line)));
      while (!line.empty()) totals[std::string(take_until(line, ';'))] += length;
    }
    for (std::size_t i = 0; i < calls.size(); ++i)
      ASSERT_EQ(totals[fmt::format("f{}", i)], calls[i].second) << stacks;
  }
}

TEST(ChromeReader, RefusesHundredsOfCallsThatOutlastOneCaller) {
  std::vector<std::pair<int, int>> calls;
  for (int i = 0; i < 300; ++i) calls.emplace_back(i, 1000);
  EXPECT_THAT(failure_of({overlapping_calls(calls)}), HasSubstr("over 100 outlast their caller"));
}

TEST(ChromeReader, AddsUpRealTraces) {
  const Outcome clang = convert({data("events/clang-time-trace.json")});
  EXPECT_EQ(total_of(clang.output), 80'516);
  EXPECT_EQ(self_of(clang.output, "Source"), 29'827);
  EXPECT_THAT(clang.summary, HasSubstr("summary rows"));
  EXPECT_EQ(self_of(fold(data("events/node-trace-events.json")), "RunTimers"), 148'871);
  EXPECT_EQ(self_of(fold(data("events/py-spy.chrometrace.json")), "fib"), 2'040'943);
}

TEST(ChromeReader, TakesFilesFromPySpyAlone) {
  const std::string by_line = "folded={granularity: line}";
  const std::string call =
      R"([{"ph": "X", "name": "f", "ts": 0, "dur": 5, "args": {"filename": "a.py", "line": 3}, )";
  EXPECT_EQ(fold(call + R"("cat": "py-spy"}])", "auto", by_line), "f (a.py:3) 5\n");
  EXPECT_EQ(fold(call + R"("cat": "fs"}])", "auto", by_line), "f 5\n");
}

TEST(ChromeReader, GivesTheSameHoweverLittleFitsInMemory) {
  Job job{data("events/py-spy.chrometrace.json"), "auto", {"ignore=fib"}, "top={format: json, limit: 0}"};
  const std::string roomy = convert(job).output;
  job.settings.samples_held = 5;
  EXPECT_EQ(convert(job).output, roomy);
  job.to = "samples";
  EXPECT_EQ(fold(convert(job).output, "auto", "top={format: json, limit: 0}"), roomy);
}

TEST(Property, ATimelineReadsBackAsItWasWritten) {
  std::mt19937 random(18);
  const Job job{random_perf(random, 300), "perf", {}, "chrome={events: begin-end}"};
  const auto sorted_spans = [](const Job& of) {
    const std::string text = spans(of);
    std::multiset<std::string> events;
    for (std::string_view rest = text; !rest.empty();) events.emplace(take_word(rest));
    return events;
  };
  EXPECT_EQ(sorted_spans({convert(job).output}), sorted_spans(job));
}

/// From events such as "B a 0", where a name of - is none.
std::string chrome_trace(const std::vector<std::string>& events) {
  std::string text;
  for (std::string_view event : events) {
    const std::string_view phase = take_word(event);
    const std::string_view name = take_word(event);
    text += fmt::format(R"({}{{"ph":"{}",{}"ts":{}}})", text.empty() ? "[" : ",", phase,
                        name == "-" ? "" : fmt::format(R"("name":"{}",)", name), event);
  }
  return text + ']';
}

std::string speedscope_events(const std::vector<std::string>& events) {
  std::string text;
  for (const std::string& event : events)
    text += fmt::format(R"({}{{"type":"{}","frame":{},"at":{}}})", text.empty() ? "" : ",",
                        event[0] == 'B' ? 'O' : 'C', event[2] - 'a', event.substr(4));
  return R"({"shared":{"frames":[{"name":"a"},{"name":"b"},{"name":"c"},{"name":"d"},{"name":"e"}]},"profiles":[{"type":"evented","unit":"microseconds","events":[)" +
         text + "]}]}";
}

TEST(EventsOfOneInstant, GiveTheSameInEveryOrder) {
  std::vector<std::string> instant{"B d 5", "B e 5", "E b 5", "E c 5", "E e 5"};
  do {
    std::vector<std::string> events{"B a 0", "B b 1", "B c 3"};
    events.insert(events.end(), instant.begin(), instant.end());
    events.insert(events.end(), {"E d 12", "E a 20"});
    for (const std::string& text : {chrome_trace(events), speedscope_events(events)}) {
      const Outcome outcome = convert({text});
      EXPECT_EQ(outcome.output, "a 9\na;b 2\na;b;c 2\na;d 7\n") << text;
      EXPECT_THAT(summarize(outcome.report, true), IsEmpty()) << text;
    }
  } while (std::ranges::next_permutation(instant).found);
}

TEST(ChromeReader, TellsACallFromANamesakeThatBeginsAsItEnds) {
  // Each block is in time order, as a tracer's buffers are, but the blocks come in every order.
  std::vector<std::vector<std::string>> blocks{{"B p 0", "B w 2", "B v 5"},
                                               {"B q 10", "B w 10", "E w 15"},
                                               {"B v 7", "E v 8", "E w 10", "E v 10", "E p 10"},
                                               {"B w 12", "B z 12", "E z 12", "E w 12", "E q 20"}};
  std::ranges::sort(blocks);
  do {
    std::vector<std::string> events;
    for (const auto& block : blocks) events.insert(events.end(), block.begin(), block.end());
    const std::string text = chrome_trace(events);
    const Outcome outcome = convert({text});
    EXPECT_EQ(outcome.output, "p 2\np;w 3\np;w;v 4\np;w;v;v 1\nq 5\nq;w 5\n") << text;
    EXPECT_THAT(summarize(outcome.report, true), IsEmpty()) << text;
  } while (std::ranges::next_permutation(blocks).found);
}

TEST(ChromeReader, TellsCallsThatBeginTogetherByTheirEnds) {
  EXPECT_EQ(fold(chrome_trace({"B b 0", "B a 0", "E b 4", "E a 10"})), "a 6\na;b 4\n");
  EXPECT_EQ(fold(chrome_trace({"E - 0", "B b 0", "B a 1", "E - 3"})), "a 2\n");
  EXPECT_THAT(convert({chrome_trace({"B a 0", "B b 1", "E other 4", "E a 10"})}).summary,
              HasSubstr("1 end named otherwise than the innermost call"));
}

TEST(ChromeReader, LeavesOutAsyncEventsOtherThanClangsSources) {
  EXPECT_THAT(convert({replaced(data("cases/clang19-source.json"), "Source", "Fetch")}).summary,
              HasSubstr("1 event of the phase 'b'"));
}

TEST(MissingEnds, AreMadeUpForByTheEndOfTheCaller) {
  const std::string expected = "m 120\nm;f 10\nm;f;g 10\nm;h 860\n";
  for (const std::string& input :
       {log("m 0 b, f 10 b, g 20 b, f 30 e, h 40 b, h 900 e, m 1000 e"),
        chrome_trace({"B m 0", "B f 10", "B g 20", "E f 30", "B h 40", "E h 900", "E m 1000"}),
        // The end comes, but too late.
        chrome_trace({"B m 0", "B f 10", "B g 20", "E f 30", "E g 35", "B h 40", "E h 900", "E m 1000"})}) {
    EXPECT_EQ(fold(input), expected) << input;
    EXPECT_THAT(convert({input}).summary, HasSubstr("1 call without an end")) << input;
  }
  EXPECT_EQ(fold(chrome_trace({"B m 0", "B f 1", "B g 2", "E f 3", "B h 3", "E h 7", "E m 7"})),
            "m 1\nm;f 1\nm;f;g 1\nm;h 4\n");
  EXPECT_THAT(convert({chrome_trace({"B m 0", "B f 1", "B g 2", "E f 3", "E m 3"})}).summary,
              HasSubstr("1 call without an end"));
}

TEST(ChromeReader, TellsAStrayEndFromAMisnamedOne) {
  EXPECT_EQ(fold(chrome_trace({"B m 0", "B f 10", "E g 20", "B h 30", "E h 40", "E f 50", "E m 100"})),
            "m 60\nm;f 30\nm;f;h 10\n");
  EXPECT_EQ(fold(chrome_trace({"B m 0", "B f 10", "E g 20", "B h 30", "E h 40", "E m 100"})),
            "m 80\nm;f 10\nm;h 10\n");
}

TEST(ChromeReader, TakesAnOpenArrayWithOpenCallsAsCut) {
  EXPECT_THAT(convert({replaced(chrome_trace({"B m 0", "B f 1", "E f 2"}), "]", ",")}).summary,
              HasSubstr("perhaps cut off"));
  EXPECT_THAT(convert({replaced(chrome_trace({"B f 1", "E f 2"}), "]", ",")}).summary,
              Not(HasSubstr("perhaps cut off")));
}

TEST(ChromeReader, KeepsAPairOfNoLengthUnderItsCaller) {
  const auto calls = [](const std::vector<std::string>& events) {
    std::vector<std::string> stacks;
    for (const auto& [stack, count] :
         parse_folded(fold(chrome_trace(events), "auto", "folded={metric: samples}")))
      stacks.push_back(stack);
    return stacks;
  };
  EXPECT_THAT(calls({"B a 0", "B z 5", "E z 5", "E a 5", "B b 5", "E b 9"}), ElementsAre("a", "a;z", "b"));
  EXPECT_THAT(calls({"B a 0", "B z 0", "E z 0", "B b 0", "E b 4", "E a 9"}), ElementsAre("a", "a;b", "a;z"));
  EXPECT_THAT(calls({"B a 0", "B y 3", "B z 3", "E z 3", "E y 3", "E a 3"}),
              ElementsAre("a", "a;y", "a;y;z"));
}

TEST(ChromeReader, KeepsACallerThatHasNoTime) {
  const Outcome outcome = convert(
      {chrome_trace({"B m null", "B f 2", "E f 5", "E m 9", "B a 10", "B g 11", "E g 13", "E a null"})});
  EXPECT_EQ(outcome.output, "a 1\na;g 2\nm 4\nm;f 3\n");
  EXPECT_EQ(outcome.report.skipped(), 2);
}

TEST(ChromeReader, NoticesACutAfterTheEvents) {
  const std::string trace =
      R"({"traceEvents":)" + chrome_trace({"B a 0", "E a 1"}) + R"(,"meta":{"note":"}"}})";
  EXPECT_EQ(failure_of({.input = trace, .settings = {.strict = true}}), "no failure");
  for (std::size_t size = trace.find(']') + 1; size < trace.size(); ++size)
    EXPECT_THAT(failure_of({.input = trace.substr(0, size), .settings = {.strict = true}}),
                HasSubstr("cut off"))
        << size;
}

TEST(CallCounts, SurviveOtherFormatsAndAreNotInventedByThem) {
  const auto has_counts = [](std::string input, const std::vector<std::string>& writers) {
    for (const std::string& writer : writers) input = fold(input, "auto", writer);
    return contains(fold(input, "auto", "top={format: json}"), R"("calls")");
  };
  for (const std::vector<std::string>& writers : {std::vector<std::string>{"chrome"},
                                                  {"speedscope"},
                                                  {"chrome", "speedscope"},
                                                  {"chrome", "samples"}}) {
    EXPECT_TRUE(has_counts(nested, writers)) << writers.back();
    EXPECT_FALSE(has_counts(json_samples({"m;f", "m", "m;f", "m"}), writers)) << writers.back();
  }
  EXPECT_FALSE(has_counts(data("events/py-spy.chrometrace.json"), {}));
}

}  // namespace
}  // namespace stackpipe::test
