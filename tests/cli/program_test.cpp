#include "readers/json/parser.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Program : public testing::Test, protected Folder {
 protected:
  Program() { write("in", "m;a 2\nm;b 1\n"); }
};

TEST_F(Program, SendsDataToStandardOutputAndTheRestToStandardError) {
  const Exit exit = shell("stackpipe convert --filter min_samples=2", read("in"));
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.out, "m 1\nm;a 2\n");
  EXPECT_THAT(exit.err, StartsWith("read     standard input (folded): 3 samples"));
}

TEST_F(Program, QuietStillTellsOfLosses) {
  EXPECT_EQ(shell("stackpipe convert -q in").err, "");
  EXPECT_THAT(shell("stackpipe convert -q", "a;b 1\noops\n").err, StartsWith("skipped  1 line"));
}

TEST_F(Program, RunsAPipelineWithSeveralWriters) {
  write("p.yaml",
        "readers: [folded: missing]\nwriters:\n- folded: {path: new/deep/calm, filters: [min_count]}\n- "
        "folded: raw\n- flamegraph: f.svg\n");
  EXPECT_EQ(shell("stackpipe run p.yaml --set writers.2.title=Hello --jobs 3 in").status, 0);
  EXPECT_EQ(read("new/deep/calm"), "m 1\nm;a 2\n");
  EXPECT_EQ(read("raw"), read("in"));
  EXPECT_THAT(read("f.svg"), HasSubstr(">Hello<"));
}

TEST_F(Program, ReadsGlobsAndFilesNamedLikeThem) {
  write("in2", "m;a 5\n");
  write("[x,y]", "odd;name 1\n");
  EXPECT_EQ(shell("stackpipe convert 'in*'").out, "m;a 7\nm;b 1\n");
  EXPECT_EQ(shell("stackpipe convert '[x,y]'").out, "odd;name 1\n");
  EXPECT_THAT(shell("stackpipe convert '*.perf'").err, HasSubstr("no file matches '*.perf'"));
}

TEST_F(Program, ExpandsTheHomeFolder) {
  EXPECT_EQ(shell("HOME=$PWD/home stackpipe convert in -o '~/a.folded' && cat home/a.folded").out,
            read("in"));
}

TEST_F(Program, WritesAReport) {
  shell("stackpipe convert --filter min_count --report r.json", "m;a 3\noops\nm;b 1\n");
  JsonParser parser;
  const JsonValue* const report = parser.parse(read("r.json"));
  ASSERT_NE(report, nullptr);
  EXPECT_EQ(report->find("samples")->text, "4");
  EXPECT_EQ(report->find("skipped")->text, "1");
  EXPECT_EQ((*report->find("metrics")->begin()).find("total")->text, "4");
  EXPECT_EQ((*report->find("filters")->begin()).find("moved_share")->text, "0.25");
}

TEST_F(Program, ExitsWithTwoOnBadUsage) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "give a command"},
           {"convrt", "did you mean 'convert'?"},
           {"convert in --strct", "did you mean '--strict'?"},
           {"convert in --baseline in", "convert has no flag --baseline, which belongs to run"},
           {"convert in --jobs 0", "--jobs"},
           {"convert missing --filter smoth", "did you mean 'smooth'?"},
           {"convert in --temp-dir nowhere", "no such folder"},
           {"convert in --to folded -o ./in", "is an input as well"},
           {"convert in --report in", "is an input as well"},
           {"convert -o in --to folded < in", "is an input as well"},
           {"convert in -o a.svg -o x/../a.svg", "is the output of a writer as well"},
           {"convert - -", "only once"},
           {"run", "PIPELINE"},
           {"run missing.yaml", "No such file"},
           {"explain nothing", "unknown component"}}) {
    const Exit exit = shell("stackpipe " + arguments);
    EXPECT_EQ(exit.status, 2) << arguments;
    EXPECT_THAT(exit.err, HasSubstr(message));
    EXPECT_EQ(exit.out, "");
  }
  EXPECT_THAT(names(), ElementsAre("in"));
}

TEST_F(Program, AFailedRunChangesNothing) {
  write("old.svg", "old");
  // The timeline fails when the flame graph is all but written.
  EXPECT_EQ(
      shell("stackpipe convert -o old.svg -o new/t.json --report r.json", "a;b 9007199254740993\n").status,
      1);
  EXPECT_EQ(shell("stackpipe convert missing -o old.svg").status, 1);
  EXPECT_EQ(read("old.svg"), "old");
  EXPECT_THAT(names(), ElementsAre("in", "old.svg"));
}

TEST_F(Program, WritesThroughLinksAndPipesAndKeepsPermissions) {
  EXPECT_EQ(shell("touch real && chmod 600 real && ln -s real link.folded && stackpipe convert -q in -o "
                  "link.folded && "
                  "test -L link.folded && stat -c %a real && cat real")
                .out,
            "600\n" + read("in"));
  EXPECT_EQ(
      shell("mkfifo pipe.folded; stackpipe convert -q in -o pipe.folded -o /dev/null & cat pipe.folded; wait")
          .out,
      read("in"));
}

TEST_F(Program, DescribesItself) {
  EXPECT_THAT(shell("stackpipe --version").out,
              testing::MatchesRegex("stackpipe [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(shell("stackpipe --help").out, HasSubstr("convert"));
  EXPECT_THAT(shell("stackpipe convert --help").out, HasSubstr("--filter"));
  EXPECT_THAT(shell("stackpipe list").out,
              AllOf(HasSubstr("  pprof "), HasSubstr("  min_count "), HasSubstr("  flamegraph ")));
  EXPECT_THAT(shell("stackpipe explain folded").out,
              AllOf(HasSubstr("folded (reader"), HasSubstr("folded (writer"), HasSubstr("Example:")));
}

TEST_F(Program, TakesStacksOfAnyDepth) {
  const std::string line = repeated("a;b;", 25'000) + "c 1\n";
  EXPECT_EQ(shell("ulimit -s 512; stackpipe convert --filter smooth --filter min_samples=1 -o d.svg -o "
                  "d.json -o d.jsonl -o d.folded",
                  line)
                .status,
            0);
  EXPECT_TRUE(read("d.folded") == line);
}

TEST_F(Program, RunsTheExample) {
  EXPECT_EQ(shell("ln -s '" SOURCE_DIR "/examples' . && stackpipe run examples/ledger.yaml").status, 0);
  EXPECT_EQ(total_of(read("out/ledger.folded")), 326'653'304);
  EXPECT_GT(parse_trace(read("out/trace.json")).size(), 20);
}

TEST(Arguments, InBracketsStayAsTheyAreTyped) {
  const Folder folder;
  folder.write("[a,b]", R"({"stack":["m"],"weight":{"[x]":7}})");
  EXPECT_THAT(folder.shell("stackpipe top '[a,b]' --metric '[x]' --format json").out,
              HasSubstr(R"("metric": "[x]")"));
}

TEST(Diff, SaysThatAFiltersFiguresCountBothSides) {
  const Folder folder;
  folder.write("a", "m;x 1\n");
  folder.write("b", "m;x 2\n");
  EXPECT_THAT(folder.shell("stackpipe diff a b --filter hide=x --report r").err,
              HasSubstr("3 samples, moving 100% of samples, in the baseline and the profile together"));
  EXPECT_THAT(folder.read("r"), HasSubstr(R"("includes_baseline": true)"));
}

TEST(Pieces, GiveAPartialResultThatCanBeGroupedByModule) {
  const Folder folder;
  folder.write("a", "m;x 1\n");
  folder.write("p.yaml", "readers: [auto: a]\nwriters: [folded]\n");
  EXPECT_EQ(folder
                .shell("stackpipe split p.yaml >pieces; stackpipe run p.yaml --pieces pieces --partial r; "
                       "stackpipe convert r --filter group_by=module")
                .out,
            "[no module];m;x 1\n");
}

TEST(TimeRange, OnMergedInputRecommendsNoOtherFilter) {
  EXPECT_THAT(failure_of({data("pprof/cpu.raw.txt"), "auto", {"time_range={to: 1s}"}}),
              AllOf(HasSubstr("a recording that has times"), Not(HasSubstr("min_samples"))));
}

}  // namespace
}  // namespace stackpipe::test
