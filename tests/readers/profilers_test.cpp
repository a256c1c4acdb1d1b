#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string as_samples(const std::string& input, const std::string& from = "auto") {
  return fold(input, from, "samples");
}

std::string cpuprofile(const std::string& rest) {
  return R"j({"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
    {"id": 2, "callFrame": {"functionName": "", "url": "a.js", "lineNumber": 4}},
    {"id": 3, "parent": 2, "callFrame": {"functionName": "f\ud83d"}}], )j" +
         rest + '}';
}

std::string speedscope(const std::string& profiles) {
  return R"({"profiles": [)" + profiles +
         R"(], "shared": {"frames": [{"name": "a", "file": "a.py", "line": 3}, {"name": "b"}]}})";
}

TEST(SpeedscopeReader, KeepsTheWeightsOfOurOwnFileOnceItIsReformatted) {
  const std::string perf = read_file(SOURCE_DIR "/examples/ledger.perf");
  const std::string own = fold(perf, "perf", "speedscope");
  EXPECT_EQ(fold(replaced(replaced(own, "\":", "\": "), "{\"", "{\n  \"")), fold(perf));
}

TEST(CpuProfile, ReadsARealOne) {
  const std::string counts = fold(data("other/node.cpuprofile"), "auto", "folded={metric: samples}");
  EXPECT_EQ(total_of(counts), 467);
  EXPECT_EQ(self_of(counts, "größe"), 56);
  EXPECT_EQ(total_of(fold(data("other/node.cpuprofile"))), 594'828'418 - 594'180'605 - 5218);
}

TEST(CpuProfile, ASampleLastsUntilTheNextInTime) {
  const std::string input =
      cpuprofile(R"("timeDeltas": [10, 30, -10], "samples": [2, 2, 3], "startTime": 100, "endTime": 200)");
  EXPECT_EQ(fold(input), "(anonymous) 80\n(anonymous);f\xEF\xBF\xBD 10\n");
  EXPECT_THAT(as_samples(input), HasSubstr(R"("file":"a.js","line":5)"));
  EXPECT_EQ(fold(R"({"profile": )" + input + '}'), fold(input));
}

TEST(CpuProfile, NamesWhatIsWrong) {
  EXPECT_THAT(failure_of({cpuprofile(R"("timeDeltas": [1], "samples": [2, 2])")}),
              HasSubstr("differ in length"));
  EXPECT_THAT(failure_of({cpuprofile(R"("samples": [2,, 2])")}), HasSubstr("in0:3:"));
  EXPECT_THAT(failure_of({data("other/node.cpuprofile").substr(0, 9000)}), HasSubstr("cut off"));
  EXPECT_THAT(failure_of({cpuprofile("\"x\": " + repeated("[", 5000))}), HasSubstr("limit of 1000 levels"));
  EXPECT_THAT(convert({cpuprofile(R"("timeDeltas": [1, 1], "samples": [2, 9], "endTime": 5)")}).summary,
              HasSubstr("sample 2 is of a node that is not listed"));
}

TEST(Speedscope, ReadsSampledProfilesInTheirUnit) {
  const Outcome real = convert({data("other/py-spy.speedscope.json")});
  EXPECT_THAT(real.summary, HasSubstr("194 samples in 3 threads; time (seconds) totals 1.94 s"));
  EXPECT_THAT(real.output, HasSubstr("\npool_1;"));
  const std::string rest = R"("type": "sampled", "weights": [2, 3], "samples": [[0], [0, 1]]})";
  EXPECT_EQ(fold(speedscope(R"({"unit": "none", )" + rest), "auto", "folded={metric: samples}"),
            "a 2\na;b 3\n");
  EXPECT_EQ(fold(speedscope(R"({"unit": "milliseconds", )" + rest + R"(, {"unit": "seconds", )" + rest)),
            "a 2002\na;b 3003\n");
  EXPECT_THAT(convert({speedscope(R"({"unit": "bytes", )" + rest + R"(, {"unit": "none", )" + rest)}).summary,
              HasSubstr("left out 1 profile in 'none'"));
}

TEST(Speedscope, ReadsTheListThatAProfileHasWhateverItsType) {
  const std::string samples = R"("weights": [2], "samples": [[0]])";
  const std::string events =
      R"("events": [{"type": "O", "frame": 1, "at": 0}, {"type": "C", "frame": 1, "at": 3}])";
  const auto after_a_good_one = [&](const std::string& second) {
    return speedscope(R"({"type": "sampled", "unit": "seconds", )" + samples + R"(}, {"unit": "seconds", )" +
                      second + "}");
  };
  for (const std::string type : {"", R"("type": "Evented", )", R"("type": "sampled", )"})
    EXPECT_EQ(fold(after_a_good_one(type + events)), "a 2\nb 3\n") << type;
  EXPECT_EQ(fold(after_a_good_one(R"("type": "evented", )" + samples)), "a 4\n");
  EXPECT_THAT(failure_of({after_a_good_one(samples + ", " + events)}),
              HasSubstr("has both samples and events"));
}

TEST(Speedscope, SkipsStacksWithAFrameThatIsNotListedAndNamesTheirProfile) {
  const Outcome outcome = convert(
      {speedscope(
           R"({"name": "io", "type": "sampled", "unit": "none", "weights": [2, 3, 4], "samples": [[0], [0, 70, 1], [0, 1]]})"),
       "speedscope={max_skipped: 50%}"});
  EXPECT_EQ(outcome.output, "a 2\na;b 4\n");
  EXPECT_THAT(outcome.summary, HasSubstr("a stack has frame 70, which is not listed, in the profile 'io'"));
}

TEST(Speedscope, ReadsEventsAsCalls) {
  const std::string input = speedscope(R"({"type": "evented", "unit": "seconds", "endValue": 9, "events": [
    {"type": "O", "frame": 0, "at": 1}, {"type": "O", "frame": 1, "at": 2}, {"type": "C", "frame": 0, "at": 3},
    {"type": "C", "frame": 1, "at": 4}, {"type": "O", "frame": 1, "at": 4}, {"type": "C", "frame": 1, "at": 5}]})");
  EXPECT_EQ(spans({input}), "+a@1 +b@2 -b@3 -a@3");
  EXPECT_THAT(convert({input}).summary, AllOf(HasSubstr("in0:3: an event closes a frame that is not open"),
                                              HasSubstr("1 call without an end")));
}

TEST(Bpftrace, ReadsARealMap) {
  const std::string stacks = fold(data("other/bpftrace.txt"));
  EXPECT_EQ(total_of(stacks), 101);
  EXPECT_THAT(stacks, HasSubstr("ledger;__libc_start_call_main;main;ledger::report;ledger::render[abi:cxx11];"
                                "ledger::operator<< 20\n"));
}

TEST(Bpftrace, PutsTheKernelOnTopWhateverTheOrderOfTheKeys) {
  const std::string kernel = "\n    vfs_read+5\n    entry_SYSCALL_64+9\n";
  const std::string user = "\n    read+0x1\n    main+7\n";
  for (const std::string& keys : {kernel + ", " + user + ", app, 12", "app, 12, " + user + ", " + kernel})
    EXPECT_EQ(fold("@[" + keys + "]: 3\n"), "app;main;read;entry_SYSCALL_64;vfs_read 3\n") << keys;
}

TEST(Bpftrace, ReadsOneMapAndTellsOfTheRest) {
  const std::string input = "@n: 5\n@r[\n\t4a1 f+1 (/bin/x)\n]: 2\n@r[]: 1\n@w[\n  g+1\n]: 7\n@r[\n  cut";
  EXPECT_EQ(fold(input), "[empty] 1\nf 2\n");
  EXPECT_THAT(convert({input}).summary,
              AllOf(HasSubstr("1 stack of the map @w"), HasSubstr("in0:9: the last record is cut off")));
  EXPECT_THAT(convert({.input = input, .from = "auto={map: w, unit: bytes}"}).summary,
              HasSubstr("totals 7 B"));
}

TEST(Dtrace, ReadsStacksWithTheirKeys) {
  const std::string input =
      "dtrace: description 'profile-99 ' matched 2 probes\nCPU     ID                    FUNCTION:NAME\n  0  "
      "64091                        :tick-60s \n\n"
      "  sched                                                             4\n\n"
      "  mysqld          1234\n              genunix`cv_wait+0x61\n\n              "
      "mysqld`JOIN::exec(int)+0x4\n              libc.so.1`0xfee1\n              0x8050\n               12\n";
  const Outcome outcome = convert({input});
  EXPECT_EQ(outcome.output, "mysqld;0x8050;[libc.so.1];JOIN::exec;cv_wait 12\nsched;[empty] 4\n");
  EXPECT_EQ(outcome.report.skipped(), 0);
}

TEST(Dtrace, TakesEveryShapeOfKey) {
  const std::string frame = "              ";
  EXPECT_EQ(fold("  sched\n               50\n  app\n" + frame + "app`g+0x1\n                9\n"),
            "app;g 9\nsched;[empty] 50\n");
  EXPECT_EQ(fold("\n" + frame + "app`f+0x1\n" + frame + "app`main+0x2\n     1234                7\n\n" +
                 frame + "app`g+0x1\n     1234               9\n"),
            "g 9\nmain;f 7\n");
  EXPECT_EQ(fold(frame + "app`read\n\n" + frame + "unix`sys_syscall+0x1\n                5\n"),
            "read;sys_syscall 5\n");
}

TEST(Jstack, LeavesALaterExceptionOut) {
  EXPECT_EQ(fold("\"m\" nid=0x1 runnable\n\tat A.f(A.java:1)\n\njava.lang.Error: x\n\tat B.g(B.java:1)\n"),
            "m;A.f 1\n");
}

TEST(Goroutines, GoOnPastCAndStrayLines) {
  EXPECT_EQ(fold("goroutine 1 [syscall]:\nnon-Go function at pc=0x7f\nr.cgocall(0x1)\n\t/c.go:1 +0x5c\nsome "
                 "log\nmain.main()\n\t/m.go:9\n"),
            "main.main;r.cgocall;[non-Go function] 1\n");
}

TEST(Jstack, ReadsSeveralRealDumps) {
  const Outcome outcome = convert({data("other/jstack.txt")});
  EXPECT_EQ(total_of(outcome.output), 45);
  EXPECT_EQ(self_of(outcome.output, "java.lang.Object.wait"), 15);
  EXPECT_THAT(outcome.report.tallies, IsEmpty());
  EXPECT_THAT(
      as_samples(data("other/jstack.txt")),
      AllOf(
          HasSubstr(
              R"({"ts":1798170158,"thread":{"name":"main","tid":18348},"labels":{"state":"TIMED_WAITING"},)"),
          HasSubstr(R"("name":"Bank.nap","file":"Bank.java","line":9)")));
}

TEST(Jstack, CountsADeadlockedThreadOnce) {
  const Outcome outcome =
      convert({"\"a \"1\"\" #9 nid=77 waiting\n   java.lang.Thread.State: BLOCKED (on object monitor)\n\tat "
               "app//x.A$$Lambda/0x01.run(Unknown Source)\n"
               "\t- waiting to lock <0x1> (a java.lang.Object)\n\tat "
               "java.base@21/java.lang.Thread.run(Thread.java:1)\n\n"
               "Found one Java-level deadlock:\n=====\n\"a\":\n  waiting to lock monitor\n\nJava stack "
               "information:\n\"a\":\n\tat x.A.run(A.java:1)\n"});
  EXPECT_EQ(outcome.output, "a_\"1\";java.lang.Thread.run;x.A$$Lambda/0x01.run 1\n");
  EXPECT_THAT(outcome.summary, HasSubstr("reports a deadlock"));
  EXPECT_EQ(fold("#21 \"v\" virtual\n      java.base/java.lang.Thread.sleep(Thread.java:5)\n      "
                 "A.main(A.java:2)\n"),
            "v;A.main;java.lang.Thread.sleep 1\n");
}

TEST(Goroutines, ReadsDumpsAndPanics) {
  EXPECT_EQ(self_of(fold(data("pprof/goroutine.debug2.txt")), "main.waitMail"), 6);
  const std::string panic =
      "panic: boom\n\ngoroutine 7 gp=0x1 m=0 [select, 5 minutes]:\nmain.(*T).f({0x1, 0x2}, 0x3?)\n\t/a "
      "b/m.go:3 +0x1d fp=0x1 sp=0x2\n"
      "...9 frames elided...\nmain.g(...)\n\t/m.go:8\ncreated by main.main in goroutine 1\n\t/m.go:9 "
      "+0x1\nexit status 2\n";
  EXPECT_EQ(fold(panic), "main.g;[truncated];main.(*T).f 1\n");
  EXPECT_THAT(as_samples(panic),
              AllOf(HasSubstr(R"({"created_by":"main.main","minutes":"5","state":"select"})"),
                    HasSubstr(R"("file":"/a b/m.go","line":3)")));
  EXPECT_THAT(convert({panic + "\ngoroutine 8 [running]:\nmain.f()\n\t/m"}).summary,
              AllOf(HasSubstr("left out 2 lines"), HasSubstr("cut off")));
}

TEST(Jfr, TakesAThreadWithoutAnId) {
  const auto thread_of = [](const std::string& text) {
    return fold("jdk.ExecutionSample {\n  startTime = 09:45:30.511\n  sampledThread = " + text +
                    "\n  stackTrace = [\n    Busy.fib(int) line: 3\n  ]\n}\n",
                "jfr", "samples");
  };
  EXPECT_THAT(thread_of(R"x("main" (javaThreadId = 7))x"), HasSubstr(R"("tid":7)"));
  for (const std::string text : {R"(")", R"("main")", R"x("pool (size = 7)")x"})
    EXPECT_THAT(thread_of(text), AllOf(HasSubstr("Busy.fib"), Not(HasSubstr("tid")))) << text;
}

TEST(Jfr, ReadsTheTextOfJfrPrint) {
  EXPECT_THAT(fold(data("other/jfr-print.txt")),
              AllOf(HasSubstr("main;Busy.main;Busy.fib;"), HasSubstr("sorter_\"1\";java.lang.Thread.run;")));
  const auto event = [](const std::string& type, const std::string& time) {
    return type + " {\n  startTime = " + time +
           "\n  stackTrace = [\n    A.f(int, long) line: 3\n    ...\n  ]\n}\n";
  };
  const std::string input = event("jdk.ExecutionSample", "23:59:59.900") + event("jdk.ThreadPark", "1") +
                            event("jdk.ExecutionSample", "00:00:00.100");
  EXPECT_EQ(spans({.input = input, .from = "jfr={frequency: 5}"}),
            "+[truncated]@86399.9 +A.f@86399.9 -A.f@86400.3 -[truncated]@86400.3");
  EXPECT_THAT(convert({input}).summary, HasSubstr("left out 1 event of the type jdk.ThreadPark"));
}

TEST(PerfScript, IsRunOnRequestOrSaysWhatToInstall) {
  const Folder folder;
  folder.write("-perf", "PERFILE2....");
  // The stand-in prints real text, if it is given the recording.
  folder.write("perf", "#!/bin/sh\n[ $1 = script ] && grep -q PERFILE2 \"$3\" && cat '" SOURCE_DIR
                       "/tests/data/perf/node.perf'");
  const std::string start = "chmod +x perf; mkdir -p tmp; export PATH=$PWD:$PATH TMPDIR=$PWD/tmp; ";
  const std::string convert = "stackpipe convert --from 'auto={via: perf}' ";
  EXPECT_EQ(folder.shell(start + convert + "-- -perf").out, fold(data("perf/node.perf")));
  EXPECT_EQ(folder.shell(start + "gzip < ./-perf | " + convert + "; ls tmp").out,
            fold(data("perf/node.perf")));
  EXPECT_THAT(folder.shell("PATH='" BUILD_DIR "' " + convert + "./-perf").err, HasSubstr("linux-perf"));
}

TEST(DamagedFiles, GiveAResultOrAClearError) {
  std::mt19937 random(9);
  const Folder folder;
  std::vector<std::string> inputs{folder.shell("gzip -dc '" SOURCE_DIR "/tests/data/pprof/heap.pb.gz'").out};
  for (const ReaderType& reader : registry().readers()) {
    if (reader.sniff) inputs.push_back(reader.sample);
  }
  for (const std::string& input : inputs) {
    for (int round = 0; round < 60; ++round) {
      std::string damaged = input;
      for (auto changes = 1 + random() % 3; changes > 0; --changes)
        damaged[random() % damaged.size()] =
            round % 2 == 0 ? static_cast<char>(random()) : input[random() % input.size()];
      ASSERT_THAT(failure_of({damaged}), testing::AnyOf("no failure", StartsWith("run: "))) << damaged;
    }
  }
}

TEST(Jstack, ACarrierThreadHasAStateAndItsId) {
  const std::string dump = data("other/carrier-state.txt");
  EXPECT_THAT(fold(dump, "auto", "samples"),
              HasSubstr(R"("thread":{"name":"carrier-1","tid":71},"labels":{"state":"RUNNABLE"})"));
  EXPECT_THAT(fold(replaced(dump, "shop.Mill.grind", "java.lang.VirtualThread.parkOnCarrierThread"), "auto",
                   "samples"),
              HasSubstr(R"("state":"WAITING")"));
}

}  // namespace
}  // namespace stackpipe::test
