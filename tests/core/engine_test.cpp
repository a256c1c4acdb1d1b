#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string good = "main;work 1\n";

TEST(BadInput, IsSkippedCountedAndLocated) {
  const Outcome outcome = convert({repeated(good, 200) + repeated("oops\n", 7) + good});
  EXPECT_EQ(outcome.output, "main;work 201\n");
  EXPECT_EQ(outcome.report.skipped(), 7);
  EXPECT_THAT(outcome.summary, AllOf(HasSubstr("in0:201: no count at the end: 'oops'"), HasSubstr("in0:205:"),
                                     Not(HasSubstr("in0:206:")), HasSubstr("and 2 more")));
}

TEST(BadInput, IsFatalPastBothThresholds) {
  EXPECT_EQ(failure_of({good + repeated("oops\n", 5), "folded"}), "no failure");
  EXPECT_EQ(failure_of({repeated(good, 114) + repeated("oops\n", 6)}), "no failure");
  const std::string bad = repeated(good + "\n", 113) + repeated("oops\n", 6);
  EXPECT_THAT(failure_of({bad}), AllOf(StartsWith("run: 6 of 119 lines"), HasSubstr("in0:227:")));
  EXPECT_EQ(failure_of({bad, "folded={max_skipped: 10%}"}), "no failure");
}

TEST(BadInput, StopsALongWrongFileEarly) {
  EXPECT_THAT(failure_of({good + repeated("oops\n", 500'000), "folded"}), HasSubstr("of the first 52,"));
}

TEST(BadInput, IsFatalAtOnceWhenStrict) {
  EXPECT_THAT(failure_of({.input = good + "oops\n" + good, .settings = {.strict = true}}),
              StartsWith("run: in0:2: no count"));
}

TEST(BadInput, WithoutSamplesFails) {
  EXPECT_THAT(failure_of({" \n"}), HasSubstr("in0: it is empty"));
  EXPECT_THAT(failure_of({"# only a comment\n", "folded"}), HasSubstr("no samples were found"));
  EXPECT_THAT(failure_of({"main;a 0\nmain;b 0\n", "folded"}), HasSubstr("only ones whose counts are 0"));
  EXPECT_THAT(failure_of({.input = good, .more_inputs = {"a;b 0\n"}}),
              HasSubstr("in1: no samples were found"));
}

TEST(BadInput, OfAnotherFormatIsNamed) {
  EXPECT_THAT(failure_of({data("perf/header.perf"), "folded"}),
              HasSubstr("looks like the format perf, not folded"));
  EXPECT_THAT(failure_of({data("folded/py-spy.folded"), "perf"}), HasSubstr("looks like the format folded"));
  EXPECT_THAT(failure_of({data("pprof/cpu.raw.txt"), "samples"}), HasSubstr("looks like the format pprof"));
  EXPECT_THAT(failure_of({data("pprof/cpu.pb.gz"), "folded"}), HasSubstr("looks like the format pprof"));
  EXPECT_THAT(failure_of({"PERFILE2h", "folded"}), HasSubstr("use the reader perf"));
  EXPECT_THAT(failure_of({fold(good, "auto", "perfetto")}), HasSubstr("a binary file"));
  EXPECT_THAT(failure_of({fold(good, "auto", "chrome"), "samples"}),
              HasSubstr("looks like the format chrome"));
  EXPECT_THAT(failure_of({"Dear reader,\nthis is prose; it is no profile.\n"}),
              HasSubstr("it starts 'Dear reader,'"));
}

TEST(Totals, AreExactAndOverflowIsAnError) {
  EXPECT_EQ(fold("a;b 18446744073709551614\na;b 1\n"), "a;b 18446744073709551615\n");
  EXPECT_EQ(fold(repeated("a;b 0.1\n", 10) + "a;c 0.000000001\n"), "a;b 1\na;c 0.000000001\n");
  EXPECT_EQ(failure_of({"a;b 18446744073709551615\na;c 1\n"}),
            "run: in0:2: the total of samples overflows 64 bits");
}

std::string widened(const std::string& ascii, std::size_t width, bool big_endian) {
  std::string wide;
  for (const char c : ascii)
    wide += big_endian ? std::string(width - 1, '\0') + c : c + std::string(width - 1, '\0');
  return wide;
}

TEST(Text, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& clean :
       {data("cases/srcline.perf"), data("pprof/heap.raw.txt"), data("pprof/cpu.traces.txt"),
        data("pprof/mutex.debug1.txt"), data("pprof/cpu.top.txt"), data("folded/stackcollapse-perf.folded"),
        json_samples({"a;b", "a"})}) {
    const std::string expected = fold(clean);
    const std::string crlf = replaced(clean, "\n", "\r\n");
    int variant = 0;
    for (const std::string& saved :
         {"\xEF\xBB\xBF" + clean, crlf, replaced(clean, "\n", "\r"), replaced(clean, "\n", " \t\n"),
          replaced(clean, "\n", "\n\n"), "# a comment\n\n" + clean,
          clean.substr(0, clean.find_last_not_of('\n') + 1), "\xFF\xFE" + widened(crlf, 2, false),
          "\xFE\xFF" + widened(clean, 2, true), std::string("\xFF\xFE\0\0", 4) + widened(clean, 4, false),
          "\x1B[1m" + replaced(clean, "\n", "\x1B[0m\n")}) {
      const Outcome outcome = convert({saved});
      EXPECT_EQ(outcome.output, expected) << "variant " << variant << " of " << clean.substr(0, 30);
      EXPECT_EQ(outcome.report.skipped(), 0) << "variant " << variant++;
    }
  }
}

TEST(Text, WideTextWithoutAByteOrderMarkIsNamed) {
  for (const std::string& saved : {widened("main;parse 2\n", 2, false), widened("main;parse 2\n", 2, true),
                                   widened("main;parse 2\n", 4, true)})
    EXPECT_THAT(failure_of({saved}), HasSubstr("UTF-16 or UTF-32 text without a byte order mark"));
}

TEST(Text, Utf16KeepsOtherScripts) {
  const std::string smile("\x3D\xD8\x00\xDE", 4);
  EXPECT_EQ(fold("\xFF\xFE" + widened("a;", 2, false) + smile + widened(" 2\n", 2, false)), "a;😀 2\n");
}

TEST(Inputs, MergeByMetricAndKeepThreadsApart) {
  const std::string perf = data("cases/last-sample.perf");
  const Outcome outcome = convert({.input = perf, .more_inputs = {perf}});
  EXPECT_EQ(outcome.output, "mill;main;grind 2000\nmill;main;sift 2000\n");
  EXPECT_EQ(outcome.report.threads(), 2);
  EXPECT_EQ(
      total_of(convert({.input = data("pprof/cpu.raw.txt"), .more_inputs = {data("pprof/cpu.traces.txt")}})
                   .output),
      5'060'000'000);
}

TEST(Inputs, OfDifferentEventsAreRefused) {
  EXPECT_THAT(
      failure_of({.input = data("cases/last-sample.perf"), .more_inputs = {data("cases/multi-event.perf")}}),
      StartsWith("run: in0 measures CPU time as cpu-clock (nanoseconds), but in1 measures cycles; they "
                 "cannot be added up or compared\n"));
  EXPECT_THAT(
      failure_of({.input = "a 1 1.000001: x:\n\t1 f\n", .more_inputs = {"a 1 1.000001: y:\n\t1 f\n"}}),
      HasSubstr("in0 measures x, but in1 measures y"));
}

TEST(Needs, AreCheckedAgainstTheInput) {
  EXPECT_THAT(failure_of({.input = data("pprof/cpu.raw.txt"), .filters = {"smooth"}}),
              AllOf(StartsWith("usage: --filter smooth:"), HasSubstr("min_samples")));
  EXPECT_THAT(failure_of({.input = data("pprof/heap.raw.txt"), .to = "folded={metric: inuse_spce}"}),
              AllOf(StartsWith("usage:"), HasSubstr("did you mean 'inuse_space'?")));
}

TEST(Summary, SaysWhatEachFilterMoved) {
  EXPECT_EQ(convert({.input = "m;a 3\nm;b 1\n", .filters = {"min_count", "smooth"}}).summary,
            "read     in0 (folded): 4 samples in 1 thread\n"
            "filter   min_count rewrote the stacks of 1 sample, moving 25.0% of samples\n"
            "filter   smooth changed nothing\n"
            "wrote    out (folded, 10 B)\n");
}

RunSettings cramped(std::mt19937& random) {
  return {.jobs = 1 + static_cast<unsigned>(random() % 5),
          .chunk_size = 1 + random() % 700,
          .sums_held = 1 + random() % 20,
          .samples_held = 1 + random() % 20};
}

std::string with_garbage(std::string text, std::mt19937& random) {
  for (int i = 0; i < 3; ++i)
    text.insert(text.find('\n', text.size() / 2 + random() % (text.size() / 2)) + 1, "!garbage\n");
  return text;
}

TEST(Property, CuttingInputAnywhereChangesNothing) {
  std::mt19937 random(3);
  const std::string perf = random_perf(random, 200);
  for (const std::string& clean :
       {perf, fold(perf, "auto", "samples"), fold(perf, "auto", "folded={merge: false}"),
        data("perf/srcline.perf"), data("perf/no-time.perf"), data("perf/two-events-terms.perf"),
        data("perf/no-callgraph.perf"), data("pprof/cpu.traces.txt"), data("pprof/cpu.top.txt"),
        data("pprof/heap.debug1.txt")}) {
    Job job{.input = with_garbage(clean, random),
            .from = "auto={max_skipped: 50%}",
            .to = "samples",
            .settings = {.jobs = 1}};
    const Outcome whole = convert(job);
    ASSERT_GT(whole.report.skipped(), 0);
    for (int round = 0; round < 6; ++round) {
      job.settings = cramped(random);
      const Outcome cut = convert(job);
      ASSERT_EQ(cut.output, whole.output) << "chunks of " << job.settings.chunk_size;
      ASSERT_EQ(cut.summary, whole.summary) << "chunks of " << job.settings.chunk_size;
    }
  }
}

TEST(Property, SpoolingAndJobsChangeNoWritersBytes) {
  std::mt19937 random(4);
  for (const char* writer : {"folded", "folded={merge: false}", "chrome", "samples",
                             "flamegraph={palette: module}", "flamegraph={layout: chart}"}) {
    for (const std::vector<std::string>& filters :
         {std::vector<std::string>{"min_samples=30"},
          {"smooth=2", "min_samples={count: 5, by: position}", "min_count"}}) {
      Job job{.input = random_perf(random, 500), .filters = filters, .to = writer, .settings = {.jobs = 1}};
      const std::string roomy = convert(job).output;
      job.settings = cramped(random);
      ASSERT_EQ(convert(job).output, roomy) << writer;
    }
  }
}

TEST(Property, InputOutOfOrderGivesAStableSort) {
  std::mt19937 random(5);
  std::vector<std::pair<std::size_t, std::string>> samples;
  std::string input;
  for (int i = 0; i < 2000; ++i) {
    const auto& [time, name] = samples.emplace_back(random() % 300, fmt::format("f{}", i));
    input += fmt::format("{{\"ts\": {}, \"stack\": [\"{}\"]}}\n", time, name);
  }
  std::stable_sort(samples.begin(), samples.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::string expected;
  for (const auto& [time, name] : samples) expected += name + " 1\n";
  for (const std::size_t held : {2U, 50U, 5000U}) {
    EXPECT_EQ(
        convert({.input = input, .to = "folded={merge: false}", .settings = {.samples_held = held}}).output,
        expected);
  }
}

}  // namespace
}  // namespace stackpipe::test
