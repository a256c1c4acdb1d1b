#include <cmath>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Gate : public testing::Test, protected Folder {
 protected:
  /// One file for each run, with this much in `hash` and 1,000 elsewhere.
  void runs(const std::string& side, const std::vector<int>& hashes) {
    shell("rm -f " + side + "*");
    for (std::size_t run = 0; run < hashes.size(); ++run)
      write(fmt::format("{}{}", side, run), fmt::format("m;hash;mix {}\nm;rest 1000\n", hashes[run]));
  }

  Exit gate(const std::string& options, const std::string& rules = "{match: ^hash$, increase: 10%}") {
    write("p.yaml", "readers: [auto: new*]\nbaseline: [auto: old*]\nwriters: [budget: {" + options +
                        ", rules: [" + rules + "]}]");
    return shell("stackpipe run p.yaml");
  }
};

TEST_F(Gate, OneSlowRunIsNotHiddenByFiveOfTheBaseline) {
  runs("old", {100, 102, 98, 101, 99});
  runs("new", {157});
  const Exit summed = gate("compare: sum");
  EXPECT_EQ(summed.status, 0);
  EXPECT_THAT(summed.err, HasSubstr("the sum of 1 input is compared with that of 5"));
  const Exit exit = gate("compare: runs");
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.out,
              AllOf(StartsWith("OVER  '^hash$': increase is +57.0% ("),
                    HasSubstr("from 100 samples to 157 samples a run, in 5 runs before and 1 after"),
                    HasSubstr("the limit is 10%\n        +57 samples in m > hash > mix\n")));
  EXPECT_EQ(gate("format: text").out, exit.out);
}

TEST_F(Gate, SaysWhenThereAreTooFewRunsToTell) {
  runs("old", {100, 130, 80});
  runs("new", {150, 110, 135});
  const Exit exit = gate("compare: runs");
  EXPECT_EQ(exit.status, 0);
  EXPECT_THAT(exit.out, AllOf(StartsWith("unsure"), HasSubstr("a side would do")));
  EXPECT_THAT(exit.err, HasSubstr("the budget is unsure"));
  runs("old", {100});
  runs("new", {200});
  EXPECT_THAT(gate("compare: runs").out, StartsWith("OVER"));
}

TEST_F(Gate, EqualRunsAtTheLimitHoldAndANewFunctionIsOver) {
  runs("old", {100, 100});
  runs("new", {110, 110});
  EXPECT_THAT(gate("compare: runs").out, StartsWith("ok"));
  EXPECT_EQ(gate("compare: runs", "{match: hash, increase: 10, total: 110}").status, 0);
  EXPECT_THAT(gate("compare: runs", "{match: hash, increase: 6}").out, StartsWith("unsure"));
  EXPECT_THAT(gate("compare: runs", "{match: hash, total: 109}").out,
              StartsWith("OVER  'hash': total is 110 samples a run"));
  runs("old", {0, 0});
  EXPECT_THAT(gate("compare: runs").out, StartsWith("OVER  '^hash$': increase is +110 samples"));
}

TEST_F(Gate, SharesCancelASlowerMachine) {
  runs("old", {100});
  write("new", "m;hash;mix 300\nm;rest 3000\n");
  EXPECT_EQ(gate("compare: share").status, 0);
  write("new", "m;hash;mix 600\nm;rest 2700\n");
  EXPECT_THAT(gate("compare: share").out,
              AllOf(StartsWith("OVER"), HasSubstr("+100.0%"), HasSubstr("+300 samples in")));
}

TEST_F(Gate, RunsThatAPartialResultHasMergedCountByTheirMean) {
  runs("run", {100, 102, 98});
  runs("new", {157});
  write("plain.yaml", "readers: [auto: run*]\nwriters: [folded]");
  ASSERT_EQ(shell("stackpipe run plain.yaml --partial old").status, 0);
  const Exit exit = gate("compare: runs");
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.out, HasSubstr("from 100 samples to 157 samples a run, in 3 runs before"));
}

TEST_F(Gate, ARuleMustMatch) {
  runs("old", {100});
  write("new", "m;renamed 100\n");
  const Exit exit = gate("format: text", "{match: hash, total: 50%}");
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.out, StartsWith("OVER  'hash' matches nothing but in the baseline; correct the pattern, "
                                   "or give the rule required: false\n"));
}

TEST_F(Gate, MarkdownAndJunitKeepNamesAsText) {
  write("old", "m;f<a&b> 100\n");
  write("new", "m;f<a&b> 900\n");
  const std::string rules = "{match: 'f<', increase: 10%, total: 100%}";
  EXPECT_THAT(
      gate("format: markdown", rules).out,
      AllOf(StartsWith("### Performance budget: 1 of 2 over\n"), HasSubstr("\n- **ok** 'f\\<': total"),
            HasSubstr("\n  - +800 samples in m \\> f\\<a\\&b\\>\n")));
  EXPECT_THAT(gate("format: junit", rules).out, AllOf(HasSubstr(R"(tests="2" failures="1")"),
                                                      HasSubstr(R"(name="f&lt;: increase 10%"><failure)"),
                                                      HasSubstr("m &gt; f&lt;a&amp;b&gt;\n</failure>")));
}

TEST_F(Gate, ARareFunctionsOneSampleIsNoRegression) {
  runs("old", {0, 0, 0, 0, 0});
  runs("new", {1});
  EXPECT_THAT(gate("compare: runs").out, StartsWith("unsure"));
}

TEST_F(Gate, PartialResultsOfFilesWithOneNameAreSeparateRuns) {
  runs("new", {157});
  write("plain.yaml", "readers: [auto: in]\nwriters: [folded]");
  shell("for n in 99 100 101; do echo \"m;hash $n\" > in; stackpipe run plain.yaml --partial old$n; done");
  EXPECT_THAT(gate("compare: runs").out,
              HasSubstr("from 100 samples to 157 samples a run, in 3 runs before and 1 after"));
}

TEST_F(Gate, EveryBrokenLimitNamesCallPaths) {
  write("old", "m;a;hash 50\nm;b;hash 10\n");
  write("new", "m;a;hash 50\nm;b;hash 30\nm;b;hash;mix 5\n");
  EXPECT_THAT(gate("format: text", "{match: hash, self: 10}").out,
              testing::EndsWith("is 10\n        +20 samples in b > hash\n"));
  EXPECT_THAT(shell("stackpipe convert new --to 'budget={rules: [{match: hash, total: 10}]}'").out,
              testing::EndsWith("\n        50 samples in a > hash\n        30 samples in b > hash\n        5 "
                                "samples in b > hash > mix\n"));
}

TEST_F(Gate, TheChangeIsThatBetweenTheMeans) {
  runs("old", {100, 100, 100, 100, 100});
  runs("new", {60, 60, 60, 60, 600});
  EXPECT_THAT(gate("compare: runs, format: markdown").out,
              AllOf(HasSubstr("0 of 1 over, 1 unsure"), HasSubstr("+68.0%")));
  for (const int least : {0, 1}) {
    runs("new", {1000, 1000, 1000, 1000, least});
    EXPECT_EQ(gate("compare: runs").status, 3);
  }
}

TEST_F(Gate, RunsMustBeEnoughAndDiffer) {
  runs("old", {100, 101});
  runs("new", {100});
  EXPECT_THAT(gate("compare: runs, min_baseline_runs: 3").err,
              HasSubstr("needs 3 runs of the baseline, and has 2"));
  EXPECT_EQ(gate("compare: runs, min_baseline_runs: 2").status, 0);
  EXPECT_THAT(shell("stackpipe run p.yaml new0 ./new0").err, HasSubstr("left out ./new0"));
  EXPECT_THAT(shell("stackpipe run p.yaml old0").err,
              HasSubstr("old0 is in both the profile and its baseline"));
}

TEST_F(Gate, AShareOfEverythingCannotGrow) {
  runs("old", {100});
  runs("new", {900});
  EXPECT_THAT(gate("compare: share", "{match: m, increase: 1%}").err, HasSubstr("whose share cannot grow"));
}

TEST_F(Gate, AddedWritersCompareAsThePipelineDoes) {
  runs("old", {100, 102, 98});
  runs("new", {157});
  gate("compare: runs");
  EXPECT_THAT(shell("stackpipe run p.yaml -o t.csv >/dev/null; cat t.csv").out,
              HasSubstr("\"mix\",100,157,"));
  EXPECT_THAT(shell("stackpipe diff 'old*' new0 --pipeline p.yaml --to 'top={format: csv}'").out,
              HasSubstr("\"mix\",100,157,"));
}

TEST_F(Gate, TheStartersGateRuns) {
  runs("old", {100, 102, 98});
  runs("new", {900});
  EXPECT_EQ(shell("mkdir o; mv old* o; stackpipe init o | sed 's/# - budget/- budget/' > p.yaml; stackpipe "
                  "run p.yaml new0 --baseline o")
                .status,
            3);
}

class SeveralRuns : public Gate {
 protected:
  SeveralRuns() {
    for (int run = 0; run < 5; ++run)
      write(fmt::format("old{}", run), fmt::format("m;hash {}\nm;rest {}\n", 98 + run, 800 + 100 * run));
    write("new0", "m;hash 159\nm;rest 1000\n");
    write("new1", "m;hash 161\nm;rest 1300\n");
  }

  [[nodiscard]] Exit diff(const std::string& writer) const {
    return shell("stackpipe diff 'old*' 'new*' --to '" + writer + "'");
  }
};

TEST_F(SeveralRuns, TopGivesTheMeanRunAndJudgesByTheNoiseBetweenRuns) {
  EXPECT_THAT(diff("top={compare: runs}").out,
              AllOf(testing::ContainsRegex("\\+15.0% .* no  rest"),
                    testing::ContainsRegex("\\+60.0% +\\+39.1% to \\+84.1% +yes  hash")));
  EXPECT_THAT(diff("top={compare: runs, format: csv}").out,
              HasSubstr("\n\"hash\",100,160,60,100,160,60,39.05"));
  EXPECT_THAT(
      diff("top={compare: runs}").out,
      StartsWith("From 1,100 samples to 1,310 samples, as the mean of 5 runs before and 2 after: +19.1%"));
  EXPECT_THAT(diff("top={compare: runs, peek: hash, format: json}").out,
              HasSubstr(R"({"name": "m", "total": 160, "total_before": 100})"));
}

TEST_F(SeveralRuns, SharesScaleTheBaseline) {
  EXPECT_THAT(diff("top={compare: share, format: csv}").out, HasSubstr("\"hash\",119.09,160,40.91,"));
  EXPECT_THAT(diff("top={compare: runs, normalize: true}").err, HasSubstr("use compare: share"));
}

TEST_F(SeveralRuns, AFlameGraphColoursOnlyWhatIsBeyondNoise) {
  EXPECT_THAT(diff("flamegraph={compare: runs}").out,
              AllOf(HasSubstr("hash\nfrom 100 samples to 160 samples, +60.0%<"),
                    HasSubstr("rest\nfrom 1,000 samples to 1,150 samples, +15.0%, within noise<")));
}

TEST_F(SeveralRuns, SumsOfUnequalSidesWarn) {
  for (const std::string writer : {"top", "flamegraph", "html"}) {
    EXPECT_THAT(diff(writer + "={compare: sum}").err,
                HasSubstr("the sum of 2 inputs is compared with that of 5"))
        << writer;
    for (const char* option : {"", "={compare: runs}", "={normalize: true}"})
      EXPECT_THAT(diff(writer + option).err, AllOf(HasSubstr("wrote"), Not(HasSubstr("warning")))) << writer;
  }
}

TEST_F(SeveralRuns, WithoutABaselineInputsAddUp) {
  EXPECT_THAT(shell("stackpipe convert new0 new1 --to 'top={compare: runs}'").out,
              StartsWith("2,620 samples"));
  EXPECT_THAT(
      shell("stackpipe convert new0 new1 --partial - | stackpipe convert --to 'top={compare: runs}'").out,
      StartsWith("2,620 samples"));
}

}  // namespace
}  // namespace stackpipe::test
