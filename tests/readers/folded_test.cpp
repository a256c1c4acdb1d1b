#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(FoldedReader, OnlyTheLastFieldIsTheCount) {
  EXPECT_EQ(fold("a;shard 7 12\nb c;d 1e2\n"), "a;shard 7 12\nb c;d 100\n");
  EXPECT_EQ(fold("a;b\t3\n  a;c 1\n"), "a;b 3\na;c 1\n");
}

TEST(FoldedReader, TellsPaddingFromANamesLastSpace) {
  EXPECT_EQ(fold("a;b      3\na;long   1\n"), "a;b 3\na;long 1\n");
  EXPECT_EQ(fold("a;f<void  3\na;b 1\na;c 1\n"), "a;b 1\na;c 1\na;f<void  3\n");
  EXPECT_EQ(fold("main;parse  5\nmain;parse 7\nmain;draw 9\n"), "main;draw 9\nmain;parse 12\n");
  EXPECT_EQ(fold("main;parse  5\nmain;parse;f 7\nmain;g 9\n"), "main;g 9\nmain;parse 5\nmain;parse;f 7\n");
  EXPECT_EQ(fold("main;block  5\nmain;block ;block 7\nmain;g 9\n"),
            "main;block  5\nmain;block ;block 7\nmain;g 9\n");
}

TEST(FoldedReader, LinesWithoutCountsAreOneSampleEach) {
  EXPECT_EQ(fold("# made by tool 2\na;b\na;b\na\n"), "a 1\na;b 2\n");
  EXPECT_EQ(fold("a;shard 7\na;b\n", "folded={counts: false}"), "a;b 1\na;shard 7 1\n");
}

TEST(FoldedReader, ACountAloneIsAnEmptyStack) {
  EXPECT_EQ(fold("a;b 1\n 4\n[empty] 1\n"), "[empty] 5\na;b 1\n");
  EXPECT_EQ(spans({"a 1\n1\n", "folded={frequency: 1}"}), "+a@0 -a@1");
}

TEST(FoldedReader, AValidRecordIsNoComment) {
  const Outcome outcome = convert({"# comment\n#worker;f 2\na;b 1\n# run 3\n# 1;g 4\n"});
  EXPECT_EQ(outcome.output, "# 1;g 4\n#worker;f 2\na;b 1\n");
  EXPECT_THAT(outcome.summary, HasSubstr("1 line starting with '# '"));
}

TEST(FoldedReader, SharedPrefixesEndAtWholeNames) {
  const std::string lines = "a;bc;d 1\na;b 1\na;bc 1\na;bc;d;e 1\na;bc;d 1\nab 1\n";
  EXPECT_EQ(fold(lines, "folded", "folded={merge: false}"), lines);
}

TEST(FoldedReader, BadCountsAreSkippedWithTheirCause) {
  EXPECT_THAT(
      convert({"a;b 1\na;c -1\na;d 1,2,3\na;e"}).summary,
      AllOf(HasSubstr("in0:2: the count is negative"), HasSubstr("in0:3: the count is not a plain number"),
            HasSubstr("in0:4: the last record is cut off")));
}

TEST(FoldedReader, KeepsBytesThatAreNotUtf8) { EXPECT_EQ(fold("a;caf\xe9 1\n"), "a;caf\xe9 1\n"); }

TEST(FoldedReader, AUnitMakesTheCountsAWeight) {
  const Outcome outcome = convert({"a;b 1024\na;c 2048\n", "folded={unit: bytes}"});
  EXPECT_EQ(outcome.output, "a;b 1024\na;c 2048\n");
  EXPECT_THAT(outcome.summary, HasSubstr("2 records in 1 thread; weight (bytes) totals 3 KiB"));
}

TEST(FoldedReader, NamesPeriodsOnlyWhereCountsMatter) {
  const std::string periods = data("folded/stackcollapse-perf.folded");
  EXPECT_THAT(convert({periods}).summary, AllOf(Not(HasSubstr("warning")), Not(HasSubstr(" samples"))));
  EXPECT_THAT(failure_of({periods, "auto", {"min_samples"}}), HasSubstr("look like perf periods"));
  EXPECT_THAT(convert({periods, "auto", {}, "chrome"}).summary, HasSubstr("look like perf periods"));
  EXPECT_THAT(convert({periods, "auto={unit: samples}", {"min_samples"}}).summary, Not(HasSubstr("warning")));
}

TEST(FoldedReader, NamesAMergedFileOnlyWhereOrderMatters) {
  const std::string merged = data("folded/py-spy.folded");
  EXPECT_THAT(convert({merged, "auto", {"min_samples"}}).summary, Not(HasSubstr("warning")));
  EXPECT_THAT(failure_of({merged, "auto", {"smooth"}}), HasSubstr("set ordered: true"));
  EXPECT_THAT(convert({merged, "auto", {}, "chrome"}).summary, HasSubstr("looks merged"));
  EXPECT_THAT(convert({merged, "auto={ordered: true}", {"smooth"}}).summary, Not(HasSubstr("warning")));
  EXPECT_THAT(convert({merged + merged, "auto", {"smooth"}}).summary, Not(HasSubstr("warning")));
}

TEST(FoldedReader, ReadsALineLongerThanTheHead) {
  const std::string line = repeated("frame;", 300'000) + "leaf 7\n";
  EXPECT_TRUE(fold(line) == line);
}

TEST(FoldedReader, SaysWhenLinesDisagreeOnCounts) {
  EXPECT_THAT(convert({repeated("main;work\n", 120'000) + "main;f 100\n"}).summary,
              HasSubstr("it ends in a count, and the first lines do not"));
  EXPECT_THAT(failure_of({repeated("main;work\n", 20) + "main;Thread 7\n"}), HasSubstr("set counts: false"));
}

TEST(AutoReader, IsNotMisledByCommentsLongCountsOrZeros) {
  EXPECT_EQ(fold("# perf version : six\nmain;a 10\n"), "main;a 10\n");
  EXPECT_EQ(fold("a;b 9007199254740993\n"), "a;b 9007199254740993\n");
  EXPECT_EQ(fold("T 1.234: x;a 5\n"), "T 1.234: x;a 5\n");
  EXPECT_EQ(fold("a;b 1\n" + std::string(12, '\0')), "a;b 1\n");
}

TEST(AutoReader, SaysWhenAnOptionDoesNotApply) {
  EXPECT_THAT(convert({"a;b 1\n", "auto={event: cycles}"}).summary,
              HasSubstr("the option event does not apply to folded"));
}

TEST(FoldedReader, TellsTitlesFromStacksOfOneFrame) {
  const std::string stacks = "main;a 5\nmain;b 7\n";
  for (const std::string& input :
       {"Top stacks for March 2026\n" + stacks, stacks + "Total 12\n",
        "Wed Dec 30 02:23:10 UTC 2026\n" + stacks, "Build 4711\n" + stacks, stacks + "Total samples: 12\n"}) {
    EXPECT_THAT(failure_of({input}), HasSubstr("set the reader's option titles")) << input;
    EXPECT_EQ(fold(input, "auto={titles: true}"), stacks);
  }
  for (const std::string line :
       {"Signal Dispatcher 2026\n", "[unknown] 3\n", "<module> (a b.py:1) 3\n", "idle 3\n"})
    EXPECT_EQ(fold(line + stacks), line + stacks);
  EXPECT_EQ(total_of(fold(stacks + "total 3\n")), 15);
  EXPECT_EQ(total_of(fold("waiting for lock 3\nwaiting for lock;f 1\n" + stacks)), 16);
}

TEST(FoldedReader, TakesCountsAsSpreadsheetsSpellThem) {
  EXPECT_EQ(fold("m;a 1,200\nm;b 7\nm;c 1,000,000\n"), "m;a 1200\nm;b 7\nm;c 1000000\n");
  EXPECT_EQ(fold("m;a 1,200\nm;b 2,5\n"), "m;a 1.2\nm;b 2.5\n");
  EXPECT_THAT(failure_of({"app::parse;1200;worker 1\napp::load;300;worker 2\n"}), StartsWith("run: "));
}

TEST(FoldedReader, KeepsMarksApartFromNames) {
  const std::string marked = "m;a_[j];b_[i];c_[0];d_[1];e_[w];read_[k] 5\n";
  EXPECT_EQ(fold(marked), marked);
  EXPECT_EQ(fold(fold(marked, "auto", "samples")), marked);
  EXPECT_THAT(fold(marked, "auto", "top={format: csv}"), Not(HasSubstr("_[")));
  EXPECT_EQ(convert({marked, "auto", {"hide='^(a|b|c|d|e)$'", "rename={match: '^read$', to: get}"}}).output,
            "m;get_[k] 5\n");
  EXPECT_EQ(
      convert({"m;f_[j];read_[k] 5\n", "auto", {R"(hide='_\[k\]$')", R"(rename={match: '_\[j\]$', to: ''})"}})
          .output,
      "m;f 5\n");
  const Folder folder;
  folder.write("plain", "m;read 4\n");
  folder.write("marked", "m;read_[k] 5\n");
  EXPECT_EQ(folder.shell("stackpipe diff plain marked --to folded").out, "m;read 4 5\n");
  EXPECT_EQ(folder.shell("stackpipe convert marked --partial p && stackpipe convert p").out,
            "m;read_[k] 5\n");
  EXPECT_EQ(fold("items_[i] 0 b\nitems_[i] 1 e\n", "calls", "top={format: csv}").find("\"items\""), npos);
}

}  // namespace
}  // namespace stackpipe::test
