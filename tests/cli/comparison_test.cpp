#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Comparison : public testing::Test, protected Folder {
 protected:
  Comparison() {
    write("before", "m;gone 500\nm;grew 200\nm;same 300\n");
    write("after", "m;grew 400\nm;new 290\nm;same 310\n");
  }

  Exit budget(const std::string& rules,
              const std::string& baseline = "baseline: [folded: {path: before, frequency: 1000}]") {
    write("p.yaml", "readers: [folded: {path: after, frequency: 1000}]\n" + baseline +
                        "\nwriters: [folded: out, budget: {rules: [" + rules + "]}]");
    return shell("stackpipe run p.yaml");
  }
};

TEST_F(Comparison, FoldedGivesBothValuesThroughTheSameFilters) {
  const Exit exit = shell("stackpipe diff before after --filter hide=^m$");
  EXPECT_EQ(exit.out, "gone 500 0\ngrew 200 400\nnew 0 290\nsame 300 310\n");
  EXPECT_THAT(
      exit.err,
      StartsWith(
          "read     after (folded): 1,000 samples in 1 thread\nbaseline before (folded): 1,000 samples\n"));
}

TEST_F(Comparison, TopSaysWhatExceedsNoise) {
  EXPECT_EQ(
      shell("stackpipe diff before after --to 'top={compare: sum}' -o d.csv && cut -d, -f1-4,8 d.csv").out,
      "name,self_before,self,self_change,significant\n\"gone\",500,0,-500,true\n\"new\",0,290,290,true\n"
      "\"grew\",200,400,200,true\n\"same\",300,310,10,false\n\"m\",0,0,0,false\n");
  write("longer", "m;gone 1500\nm;grew 600\nm;same 900\n");
  EXPECT_THAT(shell("stackpipe diff before longer --to 'top={compare: sum}'").out,
              HasSubstr("3 functions changed"));
  EXPECT_THAT(shell("stackpipe diff before longer --to 'top={normalize: true}'").out,
              HasSubstr("No function changed"));
}

TEST_F(Comparison, TheFlameGraphShowsWhatVanishedInBlue) {
  const std::string svg = shell("stackpipe diff before after --to flamegraph").out;
  EXPECT_THAT(svg, testing::ContainsRegex("gone\nfrom 500 samples to 0 samples, gone</title><rect "
                                          "[^>]*width=\"392.33\"[^>]*fill=\"#5096f1\""));
  EXPECT_THAT(svg, testing::ContainsRegex(
                       "new\nfrom 0 samples to 290 samples, new</title><rect [^>]*fill=\"#f15b50\""));
  write("longer", "m;gone 1500\nm;grew 600\nm;same 900\n");
  EXPECT_THAT(shell("stackpipe diff before longer --to 'flamegraph={normalize: true}'").out,
              HasSubstr("from 600 samples to 600 samples, same"));
}

TEST_F(Comparison, OtherWritersShowOnlyTheProfile) {
  const Exit exit = shell("stackpipe diff before after --to 'folded={merge: false}'");
  EXPECT_EQ(exit.out, read("after"));
  EXPECT_THAT(exit.err, HasSubstr("leaves the baseline out"));
}

TEST_F(Comparison, ABudgetThatHoldsExitsWithZero) {
  const Exit exit = budget(
      "{match: grew, self: 40%, total: 400ms, increase: 100%}, {match: ^m$, self: 0}, {match: banned, total: "
      "0}, "
      "{match: rare, total: 1%, required: false}");
  EXPECT_EQ(exit.status, 0) << exit.err;
}

TEST_F(Comparison, ABrokenBudgetIsNamedAndAllIsStillWritten) {
  for (const auto& [rule, figures] : std::vector<std::pair<std::string, std::string>>{
           {"{match: grew|new, total: 50%}",
            "'grew|new': total is 690 samples (69.0%), and the limit is 50%"},
           {"{match: grew, self: 399ms}", "self is 400 ms"},
           {"{match: grew, increase: 5%}", "from 200 ms to 400 ms a run"},
           {"{match: new, increase: 500%}", "increase is +290"},
           {"{match: typo, total: 1%}", "'typo' matches nothing; correct the pattern"}}) {
    const Exit exit = budget(rule);
    EXPECT_EQ(exit.status, 3);
    EXPECT_THAT(exit.err, HasSubstr(figures));
    EXPECT_THAT(shell("cat out && rm out").out, HasSubstr("m;grew 200 400"));
  }
}

TEST_F(Comparison, ABrokenBudgetFailsThroughAClosedPipe) {
  // The input comes only once the reading end of the pipe is closed.
  shell(
      "mkfifo in; {  stackpipe convert in --to 'budget={rules: [{match: m, total: 5%}]}'; echo $? >status; } "
      "| { exec <&-; cat after >in; }");
  EXPECT_EQ(read("status"), "3\n");
}

TEST_F(Comparison, CountsOfDifferentPeriodsAreRefused) {
  const Exit exit =
      budget("{match: grew, increase: 1%}", "baseline: [folded: {path: before, frequency: 500}]");
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("their counts do not compare; normalize: true"));
}

TEST_F(Comparison, ABudgetThatCannotBeJudgedIsRefused) {
  EXPECT_THAT(budget("{match: a, increase: 5%}", "").err, HasSubstr("there is no baseline"));
  EXPECT_THAT(budget("{match: a}").err, HasSubstr("a rule needs a limit"));
  EXPECT_THAT(budget("{match: a, totl: 5%}").err, HasSubstr("did you mean 'total'?"));
  EXPECT_THAT(budget("{match: a, self: 4MB}").err, HasSubstr("the profile is in samples"));
}

TEST_F(Comparison, TopIsACommand) {
  EXPECT_THAT(shell("stackpipe top after -n 1 --format csv --filter ignore=grew").out,
              testing::MatchesRegex("name,[^\n]*\n\"same\",310,[^\n]*\n"));
}

TEST_F(Comparison, TheGateExampleFailsOnItsOwnRecordings) {
  const Exit exit = shell("ln -s '" SOURCE_DIR "/examples' . && stackpipe run examples/gate.yaml");
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(read_file(SOURCE_DIR "/docs/analysis.md"), HasSubstr(exit.out));
  EXPECT_THAT(read("out/changes.md"), HasSubstr("beyond noise"));
}

}  // namespace
}  // namespace stackpipe::test
