#include <filesystem>
#include <set>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

namespace fs = std::filesystem;

/// The reader that `auto` picks, or "none".
std::string reader_for(const std::string& text) {
  Lookahead source(std::make_unique<MemorySource>(text));
  const Match match = registry().best_reader_for(Head(source));
  return match.likeness >= Likeness::possible ? match.reader->about.name : "none";
}

TEST(Detection, TakesNoFileOfThisRepositoryForAProfile) {
  const std::set<std::string> endings_of_profiles{".perf", ".folded", ".expected", ".csv", ".trace"};
  std::size_t files = 0;
  for (auto entry = fs::recursive_directory_iterator(SOURCE_DIR); entry != fs::recursive_directory_iterator();
       ++entry) {
    const std::string name = entry->path().filename();
    if (entry->is_directory() && (name.starts_with("build") || name == ".git" || name == "node_modules" ||
                                  name == "data" || name == "out"))
      entry.disable_recursion_pending();
    if (!entry->is_regular_file() || endings_of_profiles.contains(entry->path().extension())) continue;
    EXPECT_EQ(reader_for(read_file(entry->path())), name == "backtraces.txt" ? "gdb" : "none")
        << entry->path();
    ++files;
  }
  EXPECT_GT(files, 400);
}

TEST(Detection, TakesEveryStoredRecordingForItsFormat) {
  for (const std::string format : {"perf", "folded"}) {
    for (const auto& entry : fs::directory_iterator(SOURCE_DIR "/tests/data/" + format))
      EXPECT_EQ(reader_for(read_file(entry.path())), format) << entry.path();
  }
}

TEST(Detection, RefusesTextThatAParserWouldTolerate) {
  for (const std::string& text : std::vector<std::string>{
           data("foreign/prose.txt"),
           data("foreign/one-line-json.json"),
           data("foreign/cprofile-report.txt"),
           "Port 22\nMaxAuthTries 6\n",
           "12.11\n",
           "name;age\nbob;3\nann;41\n",
           "x=1;y=2\nx=1;y=2\n",
           "host;model\nweb1;PowerEdge 640\nweb2;PowerEdge 740\n",
           "0000000000401000 T main\n0000000000401a20 T parse\n",
           "ffffffff81000000 T _text\nffffffff810001a0 T startup_64\n",
           "MemTotal:       24000000 kB\nActive:           120000 kB\n",
           "INFO 12.500000: disk: full\nWARN 13.500000: disk: very full\n",
           "  bash-123   [000]  123.456789: sched_switch:  prev_comm=bash\n",
           "Samples:\n\nWe took a few from each batch.\nAll were fine.\n",
           "    id     | name\n-----------+------\n         1 | mill\n         2 | sift\n",
           "| Stack | Value |\n|---|---|\n| LAMP | high |\n",
           "file,frames,duration\na.mp4,250,10\n",
           "project,stack\nshop,React\n",
           R"({"name": "shop", "stack": ["react", "node"]})",
           R"({"level": "error", "stack": "Error: no\n at f"})",
           R"([{"sample": "river", "ph": 7.1}])",
           "Use `a` and\n  12\nmore words\nand more\n",
           ("# A bug\n\nIt fails so:\n\n```\npanic: no\n\ngoroutine 1 "
            "[running]:\nmain.main()\n\t/a.go:3\n```\nWhy?\nPlease help.\n")})
    EXPECT_EQ(reader_for(text), "none") << text;
}

TEST(Detection, GoesByTheShapeOfJsonAndNotByItsWords) {
  for (const std::string label :
       {R"("timeDeltas": [1])", R"("traceEvents": [1])", R"("nodes": 1, "callFrame": 2)",
        R"("profiles": 1, "type": "sampled")", R"("$schema": "speedscope")"})
    EXPECT_EQ(fold(R"({"stack": ["m"], "labels": {)" + label + "}}\n"), "m 1\n") << label;
  EXPECT_THAT(failure_of({"Run 3; take 2\n" + data("other/node.cpuprofile")}),
              HasSubstr("other text stands above it"));
}

TEST(Detection, LooksPastALongFirstMemberOfJson) {
  for (const std::string space : {" ", "\n"}) {
    const std::string start = R"({"metadata": [)" + repeated("12345678901234567," + space, 60'000) + "1], ";
    EXPECT_EQ(fold(start + R"("traceEvents": [{"ph": "X", "name": "a", "ts": 0, "dur": 5}]})"), "a 5\n");
    EXPECT_EQ(
        fold(start + R"("profiles": [{"samples": [[0]], "weights": [5], "type": "sampled", "unit": "bytes"}],
                              "shared": {"frames": [{"name": "a"}]}})"),
        "a 5\n");
    EXPECT_THAT(failure_of({start + R"("other": 1})"}), HasSubstr("--from"));
  }
}

TEST(Detection, NamesTheReaderForABareForm) {
  for (const auto& [text, reader, folded] :
       std::vector<std::array<std::string, 3>>{{"grind 3\nsift 1\n", "folded", "grind 3\nsift 1\n"},
                                               {"a;b\na;c\n", "folded", "a;b 1\na;c 1\n"},
                                               {"\tadd leaf\n\tbad main\n\n", "perf", "main;leaf 1\n"}}) {
    EXPECT_THAT(failure_of({text}), HasSubstr("--from " + reader));
    EXPECT_EQ(fold(text, reader), folded);
  }
}

TEST(Detection, TakesStacksOfOneFrameByTheirNames) {
  for (const std::string text : {"main 3\n", "runtime.epollwait 3\n", "free 1\nmalloc 3\n",
                                 "mill::grind 3\nsift 1\n", "grind (mill.py:9) 3\n"})
    EXPECT_EQ(fold(text), text);
}

TEST(Detection, FindsADumpInALogByItsBanner) {
  const std::string log = repeated("12:30:05 served /cart\n", 50);
  const std::string dump = "goroutine 1 [running]:\nmain.main()\n\t/a.go:3 +0x1\n";
  EXPECT_EQ(fold(log + "panic: no\n\n" + dump), "main.main 1\n");
  EXPECT_THAT(failure_of({log + dump}), HasSubstr("--from goroutines"));
}

TEST(Detection, NamesOtherToolsProfilesWithWhatConvertsThem) {
  for (const auto& [text, name, command] : std::vector<std::array<std::string, 3>>{
           {"--- contentionz 1 ---\nformat = java\nresolution = microseconds\n 1 1 @ 0x3 0x4\n", "Java",
            "pprof -proto"},
           {"--- threadz 1 ---\n\n--- Thread 7f79 (name: main/14) stack: ---\n  0x0040be31: main\n",
            "thread profile", "pprof -proto"},

           {"    main\n    -                mill (7)\n        3\n", "bcc", "-f"},
           {"\n Performance counter stats for 'true':\n\n   50      page-faults\n", "perf stat",
            "perf record"},
           {"# austin: 3.6.0\n# mode: full\n\nP1;T0:1;/a.py:f:1 1100,0,4096\n", "Austin", "--memory"},
           {R"({"recording": {"events": [{"type": "jdk.ThreadPark"}]}})", "jfr print", ".jfr file"},
           {data("foreign/cprofile-report.txt"), "cProfile", "py-spy"},
           {data("foreign/noheader.csv"), "without a header", "header: false"}})
    EXPECT_THAT(failure_of({text}), AllOf(StartsWith("run: "), HasSubstr(name), HasSubstr(command)));
}

TEST(Detection, TheAdviceForOtherProfilesWorks) {
  EXPECT_EQ(fold(data("foreign/noheader.csv"), "table={header: false, stack: 1, count: 2}"),
            "main;parse 1200\nmain;work 3\n");
}

TEST(Detection, LeavesAKnownFormatToAReaderThatIsMadeForIt) {
  EXPECT_THAT(fold(data("foreign/ghc.prof"), R"(regex={pattern: '(?<stack>\w+) +Mill', unmatched: ignore})"),
              StartsWith("grind 2\n"));
}

}  // namespace
}  // namespace stackpipe::test
