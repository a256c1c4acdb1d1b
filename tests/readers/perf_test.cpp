#include "symbolizer/demangle.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string header = "app  4101   500.001000:       1000 cpu-clock: \n";

std::string folded_frame(const std::string& frame) {
  const std::string line = fold(header + "\t          401200 " + frame +
                                "\n\t    401340 main+0x1 (/bin/app)\n\t    401340 main+0x1 (/bin/app)\n\n");
  return replaced(replaced(line, "app;main;main;", ""), " 1000\n", "");
}

TEST(PerfNames, LoseOnlyATrailingArgumentList) {
  for (const auto& [symbol, name] : std::vector<std::pair<std::string, std::string>>{
           {"f(int, void (*)(int)) const &&", "f"},
           {"A::operator()(int) const", "A::operator()"},
           {"A::operator<(A const&)", "A::operator<"},
           {"A::operator->() const", "A::operator->"},
           {"my_operator()", "my_operator"},
           {"f(int) [clone .isra.0] [clone .cold]", "f"},
           {"operator new(unsigned long)@plt", "operator new@plt"},
           {"f(int)::{lambda(int)#1}::operator()(int) const", "f(int)::{lambda(int)#1}::operator()"}}) {
    EXPECT_EQ(without_arguments(symbol), name);
  }
  for (const char* whole :
       {"A::operator()", "ns::(anonymous namespace)", "net.(*Conn).Read", "Hook<void (int)>::fire",
        "memcpy@@GLIBC_2.14", "f(int)::{lambda(int)#1}", "f [clone .cold]", "'quoted'", "unbalanced)"}) {
    EXPECT_EQ(without_arguments(whole), whole);
  }
}

TEST(PerfNames, ComeFromTheModuleWhereUnknown) {
  EXPECT_EQ(folded_frame("[unknown] (/usr/lib/libz.so (deleted))"), "[libz.so]");
  EXPECT_EQ(folded_frame(" (/opt/a (1)/libx.so)"), "[libx.so]");
  EXPECT_EQ(folded_frame("[unknown] (/usr/lib/libz.so+0x12f0)"), "[libz.so]");
  EXPECT_EQ(folded_frame("[unknown] ([unknown])"), "[unknown]");
  EXPECT_EQ(folded_frame("f(int)+0x1c (inlined)"), "f");
}

TEST(PerfNames, FromJitMapsStayWholeButForTheJvms) {
  EXPECT_EQ(folded_frame("LazyCompile:*f (a.js:1) g(x)+0x3 (/var/run/perf-7.map)"),
            "LazyCompile:*f (a.js:1) g(x)");
  EXPECT_EQ(folded_frame("net/http.(*conn).serve (/tmp/perf-7.map)"), "net/http.(*conn).serve");
  EXPECT_EQ(folded_frame("RegExp:a->b(c) (/tmp/perf-7.map)"), "RegExp:a->b(c)");
  EXPECT_EQ(folded_frame("Lshop/Cart;::add(I)V->Lshop/Item;::cost()I (/tmp/perf-7.map)"),
            "shop/Cart:::add;shop/Item:::cost_[i]");
  EXPECT_EQ(folded_frame("shop/Cart;.add(Ljava/lang/Str (/tmp/perf-7.map)"), "shop/Cart:.add");
  EXPECT_EQ(folded_frame("LBusy;::main (/tmp/perf-7.map)"), "LBusy:::main");
  EXPECT_EQ(folded_frame("Lshop/very/long/cut_sho (/tmp/perf-7.map)"), "shop/very/long/cut_sho");
}

/// A sample as `perf script -F` prints it, with a letter for each field.
std::string print_sample(const std::string& fields, bool has_callchain, const std::string& comm, int tid) {
  std::string line = has_callchain ? comm + ' ' : fmt::format("{:>16} ", comm);
  if (contains(fields, "P")) line += fmt::format("{:5}/{:<5} ", 70, tid);
  if (contains(fields, "i")) line += fmt::format("{:5} ", tid);
  if (contains(fields, "c")) line += "[003] ";
  if (contains(fields, "m")) line += "U     ";
  if (contains(fields, "d")) line += "2026-01-02 04:15:06.255063 ";
  if (contains(fields, "t")) line += fmt::format("{:5}.{:06}: ", 12, tid);
  if (contains(fields, "p")) line += fmt::format("{:10} ", 1);
  if (contains(fields, "e")) line += "cycles:u: ";
  return line +
         (has_callchain ? fmt::format("\n\t{:16x} add\n\n", 0xbad) : fmt::format(" {:16x} add\n", 0x401200));
}

TEST(PerfReader, TakesAnyFieldsWithAnyThreadName) {
  const std::vector<std::string> names{"app",        "a 1 2.5: b:", "#worker 7", "12345",  "dead", "pool 2",
                                       "pool 12345", "java 2/3",    "x:",        "io:[2]", "größe"};
  std::map<std::string, std::uint64_t> expected;
  for (const std::string& name : names) expected[replaced(name, " ", "_") + ";add"] = 1;
  for (const char* fields : {"", "i", "P", "Pm", "t", "p", "e", "ic", "it", "ip", "ie", "ct", "tp", "te",
                             "ipe", "Pctpe", "icmtpe", "Pcmdte"}) {
    for (const bool has_callchain : {true, false}) {
      std::string text;
      int tid = 95;
      for (const std::string& name : names) text += print_sample(fields, has_callchain, name, ++tid);
      EXPECT_EQ(parse_folded(fold(text)), expected) << text;
    }
  }
}

TEST(PerfReader, TakesFieldsWithoutAThreadName) {
  const std::string frame = "           401200 f (/bin/a)\n";
  const Outcome outcome =
      convert({"16767         74 page-faults:" + frame + "16767     250000 cpu-clock:" + frame});
  EXPECT_EQ(outcome.output, "f 74\n");
  EXPECT_THAT(outcome.summary, HasSubstr("1 sample of the event cpu-clock"));
}

TEST(PerfReader, TakesHeadersThatLostTheirPadding) {
  EXPECT_EQ(fold("java 1 [000] 1.5: 10 cycles:\n\t1 f\n\njava 7 [001] 2.5: 20 cycles:\n\t1 f\n\n", "auto",
                 "folded={root: tid}"),
            "java-?/1;f 10\njava-?/7;f 20\n");
  EXPECT_EQ(fold("pool 1     1.000000: cycles:\n\t1 f\n\n"), "pool_1;f 1\n");
}

TEST(PerfReader, WarnsOfALastSampleThatMayBeShort) {
  const std::string sample = header + "\t  12 f (/bin/a)\n";
  EXPECT_THAT(convert({sample + '\n'}).summary, Not(HasSubstr("warning")));
  EXPECT_THAT(convert({sample + '\n' + sample}).summary,
              AllOf(HasSubstr("2 samples"), HasSubstr("perhaps cut short")));
  EXPECT_THAT(convert({sample + '\n' + header}).summary,
              AllOf(HasSubstr("1 sample"), HasSubstr("is cut off")));
}

TEST(PerfReader, TakesFramesWithoutHeaders) {
  EXPECT_EQ(fold("\n\t  12 leaf\n\t  34 main\n\n\n\t  34 main\n\n", "perf"), "main 1\nmain;leaf 1\n");
  EXPECT_EQ(fold("          401200 f (/bin/a)\n ffffffff816c9c6f g ([kernel.kallsyms])\n"), "f 1\ng 1\n");
}

TEST(PerfReader, TakesFramesThatLostTheirTabs) {
  const std::string text = data("perf/header.perf");
  EXPECT_EQ(fold(replaced(text, "\t", "    ")), fold(text));
}

TEST(PerfReader, PassesOverOtherFieldsWithoutSkipping) {
  const Outcome outcome =
      convert({header + "\t  12 f+0x1 (/bin/a)\n  a.c:7\n|7        x += 1;\n ABI:2    AX:0x1\n"
                        "app  4101   500.002000: PERF_RECORD_LOST lost 12\nPERF_RECORD_FINISHED_ROUND\n",
               "auto",
               {},
               "samples"});
  EXPECT_EQ(outcome.report.skipped(), 0);
  EXPECT_THAT(outcome.output, HasSubstr(R"({"name":"f","module":"/bin/a","file":"a.c","line":7})"));
  EXPECT_THAT(outcome.summary, HasSubstr("perf dropped samples"));
}

TEST(PerfReader, ReadsOneEventAndNamesTheOthers) {
  const std::string text = data("cases/multi-event.perf");
  EXPECT_THAT(
      convert({text}).summary,
      HasSubstr(
          "1 sample of the event instructions; to read those, set the reader's option event: instructions"));
  EXPECT_EQ(fold(text, "perf={event: instructions}"), "mill;main;sift 50\n");
  EXPECT_EQ(total_of(fold(data("cases/period-weights.perf"), "perf={event: cycles}")), 6'000'000'011);
  EXPECT_THAT(failure_of({text, "perf={event: misses}"}), HasSubstr("it has 2 samples of the event cycles"));
}

TEST(PerfReader, FramesUnderABrokenHeaderJoinNoOtherSample) {
  const Outcome outcome =
      convert({header + "\t  12 f (/bin/a)\n\t  12 m (/bin/a)\n\napp 41@@1 500.0\n\t  34 g (/bin/a)\n\n"});
  EXPECT_EQ(outcome.output, "app;m;f 1000\n");
  EXPECT_EQ(outcome.report.skipped(), 2);
}

TEST(PerfReader, ACutOffLastSampleIsSkippedAndReported) {
  const std::string whole = header + "\t  12 f+0x1 (/bin/a)\n\t  34 main+0x2 (/bin/a)\n\n";
  for (const std::string& end : {std::string("app  4101   500.0"), header.substr(0, header.size() - 1),
                                 header + "\t  12 f+0x1 (/bin/a)\n\t  34 mai",
                                 header + "\t  12 f+0x1 (/bin/a)\n\t  34 main+0x2 (/bi"}) {
    const Outcome outcome = convert({repeated(whole, 2) + end});
    EXPECT_EQ(outcome.output, "app;main;f 2000\n") << end;
    EXPECT_THAT(outcome.summary, HasSubstr("skipped  1 line\n         in0:9: the last record is cut off"));
  }
}

TEST(PerfReader, TakesThePeriodFromTheBestSource) {
  const auto samples = [](const std::string& fields) {
    return replaced("a 100 1.000000: F\n\t1 f\n\na 100 1.002000: F\n\t1 f\n\na 100 1.004000: F\n\t1 f\n\n",
                    "F", fields);
  };
  EXPECT_EQ(spans({samples("   3000000 cpu-clock:")}), "+f@1 -f@1.007");
  EXPECT_EQ(spans({samples("   3000000 cpu-clock:"), "perf={frequency: 100}"}), "+f@1 -f@1.014");
  EXPECT_EQ(spans({"# event : name = cycles, , { sample_period, sample_freq } = 200, freq = 1\n" +
                   samples("cycles:")}),
            "+f@1 -f@1.009");
  EXPECT_EQ(spans({samples("7 page-faults:")}), "+f@1 -f@1.006");
  EXPECT_THAT(convert({samples("7 page-faults:"), "auto", {}, "chrome"}).summary,
              AllOf(HasSubstr("the median gap, 2 ms"), HasSubstr("21 page-faults")));
}

TEST(PerfReader, LooksPastALongStartOfSideBandRecords) {
  EXPECT_EQ(
      fold(repeated("app     1     0.000000: PERF_RECORD_COMM: app:1/1\n", 30'000) + header + "\t  12 f\n\n"),
      "app;f 1000\n");
}

TEST(PerfReader, ABrokenHeaderEndsTheSampleBeforeItInAnyLayout) {
  const std::string chain = "\t          401200 f (/bin/a)\n";
  const std::string orphan = "\t          401300 g (/bin/a)\n\n";
  const std::string good = repeated(header + chain + '\n', 3);
  const std::string flat = header.substr(0, header.size() - 1) + "           401200 f (/bin/a)\n";
  for (const std::string& text : {good + header + chain + "app 4101 500.0x: 1000 cpu-clock:\n" + orphan,
                                  good + flat + "app ?\n" + orphan,
                                  good + header + chain + "#worker 4101 5x: 1000 cpu-clock:\n" + orphan,
                                  repeated(header + chain, 4) + "app ?\n" + orphan}) {
    const Outcome outcome = convert({text});
    EXPECT_EQ(outcome.output, "app;f 4000\n") << text;
    EXPECT_EQ(outcome.report.skipped(), 2) << text;
  }
  EXPECT_EQ(fold(good + header + chain + "Failed to open /x, continuing without symbols\n" + orphan),
            "app;f 3000\napp;g;f 1000\n");
}

TEST(PerfReader, CountsSamplesThatHaveNoUsableTime) {
  const std::string untimed = data("cases/offcpu-end-of-time.perf");
  EXPECT_THAT(convert({untimed}).summary,
              HasSubstr("2 records in 1 thread; offcpu-time (nanoseconds) totals 850 ms"));
  EXPECT_THAT(failure_of({untimed, "auto", {"time_range={to: 1s}"}}),
              HasSubstr("needs samples in time order"));
  const std::string timed = replaced(untimed, "18446744069.", "5.");
  EXPECT_EQ(total_of(fold(timed + untimed)), 1'700'000'000);
  EXPECT_THAT(convert({timed + untimed}).summary, HasSubstr("2 samples without a usable time"));
  const std::string with_cycles = replaced(timed, "offcpu-time", "cycles") + untimed;
  EXPECT_EQ(fold(with_cycles, "perf={event: offcpu-time}"), fold(untimed));
}

TEST(PerfReader, TakesAnEventOnAllKindsOfCoreUnlessOneIsChosen) {
  const std::string text = data("cases/hybrid-cores.perf");
  EXPECT_EQ(fold(text, "perf={event: cpu_atom/cycles/P}"), "mill;main;sift 1000\n");
  EXPECT_THAT(convert({text + replaced(text, "cycles", "instructions")}).summary,
              HasSubstr("4 samples of the event instructions;"));
  EXPECT_EQ(total_of(fold(replaced(text, "cycles", "event=0x3c"))), 1000);
}

TEST(PerfReader, WarnsOfStacksAtTheDefaultLimit) {
  const auto with_depth = [](std::size_t depth) {
    return header + repeated("\t  12 f (/bin/a)\n", depth) + '\n';
  };
  EXPECT_THAT(convert({with_depth(127)}).summary, HasSubstr("1 stack of exactly 127 frames"));
  EXPECT_THAT(convert({with_depth(127) + with_depth(128)}).summary, Not(HasSubstr("warning")));
}

TEST(PerfReader, TakesOtherProducersLines) {
  EXPECT_EQ(spans({"app\t7 [002] 901.601:\t\t1000 task-clock:u:\n\t1 f (/a)\n\napp\t7 [002] "
                   "901.1601:\t\t1000 task-clock:u:\n\t2 g (/a)\n\n"}),
            "+f@901.000601 -f@901.000602 +g@901.001601 -g@901.001602");
  const std::string sample = "app 7 1.000000: 1 cycles:\n\t1 f (/a)\n\n";
  const Outcome outcome = convert(
      {.input =
           sample +
           " instruction trace error type 1 time 1.000001 cpu 0 pid 7 tid 7 ip 0 code 8: Lost trace data\n" +
           sample + "[ perf record: Captured and wrote 0.000 MB - ]\n",
       .settings = {.strict = true}});
  EXPECT_EQ(outcome.output, "app;f 2\n");
  EXPECT_THAT(outcome.summary, HasSubstr("1 instruction trace error"));
}

}  // namespace
}  // namespace stackpipe::test
