// Whatever goes wrong around a run, it leaves no wrong output, no litter, and no file clobbered.
#include <unistd.h>

#include <filesystem>

#include "library/run/run.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Faults : public testing::Test, public Folder {
 protected:
  Faults() {
    write("in", repeated("main;first" + padding + " 1\n", 20'000));
    write("old.folded", "old 1\n");
  }

  /// Runs `script` once, early in reading or before writing. Returns the summary, or why the run failed.
  std::string run_during(Progress::Phase phase, const std::string& script,
                         const std::vector<std::string>& outputs = {"old.folded"}) {
    Conversion conversion;
    for (const std::string& output : outputs) conversion.outputs.push_back(path(output));
    bool has_run = false;
    const auto strike = [&](const Progress& progress) {
      if (progress.phase == phase && !std::exchange(has_run, true)) shell(script);
    };
    try {
      return summarize(run_pipeline(conversion_pipeline(conversion, {{path("in")}}, registry()),
                                    {.jobs = 1, .on_progress = strike}, registry()),
                       false);
    } catch (const RunError& error) {
      return replaced(error.what(), path(), "");
    }
  }

  /// It makes the input longer than what is read at once.
  const std::string padding = std::string(120, ' ');

  void expect_no_trace() const {
    EXPECT_THAT(names(), ElementsAre("in", "old.folded"));
    EXPECT_EQ(read("old.folded"), "old 1\n");
  }
};

TEST_F(Faults, AnInputThatShrinksFailsTheRun) {
  EXPECT_EQ(run_during(Progress::Phase::reading, "truncate -s 1300000 in"),
            "in got shorter while it was read");
  expect_no_trace();
}

TEST_F(Faults, AnInputThatIsWrittenOverFailsTheRun) {
  for (const std::string lines : {"20000", "30000"}) {
    shell("touch -d yesterday in");
    EXPECT_EQ(run_during(Progress::Phase::reading,
                         "yes 'main;" + lines + padding + " 1' | head -n " + lines + " > in"),
              "in was changed while it was read");
    expect_no_trace();
  }
}

TEST_F(Faults, AnInputThatIsReplacedIsReadAsItWas) {
  EXPECT_THAT(run_during(Progress::Phase::reading, "echo 'other 1' > new; mv new in"),
              Not(HasSubstr("warning")));
  EXPECT_EQ(read("old.folded"), "main;first 20000\n");
}

TEST_F(Faults, AnInputThatGrowsIsReadWithAWarning) {
  EXPECT_THAT(run_during(Progress::Phase::reading, "echo 'more 1' >> in"),
              HasSubstr("in grew while it was read"));
  EXPECT_EQ(read("old.folded"), "main;first 20000\nmore 1\n");
}

TEST_F(Faults, IfOneOutputCannotBePlacedNoneIs) {
  for (const std::string script : {"touch blocked", "mkdir -p blocked/last.folded"}) {
    EXPECT_THAT(run_during(Progress::Phase::writing, script,
                           {"old.folded", "new.folded", "made/deep/a.folded", "blocked/last.folded"}),
                HasSubstr("blocked/last.folded: "));
    shell("rm -r blocked");
    expect_no_trace();
  }
}

TEST_F(Faults, AFullDiskChangesNothing) {
  const Exit past_quota = shell("ulimit -f 4; stackpipe convert in -o old.folded -o flame.svg");
  EXPECT_THAT(past_quota.err, HasSubstr("cannot write flame.svg: File too large"));
  const Exit full = shell("stackpipe convert in -o old.folded -o /dev/full");
  EXPECT_THAT(full.err, HasSubstr("cannot write /dev/full: No space left"));
  EXPECT_EQ(past_quota.status + full.status, 2);
  expect_no_trace();
}

TEST_F(Faults, AReadOnlyFolderChangesNothing) {
  // Root would write all the same.
  const std::string as_a_user = ::geteuid() == 0 ? "setpriv --bounding-set -dac_override " : "";
  if (shell(as_a_user + "true").status != 0) GTEST_SKIP() << "root cannot drop its rights here";
  const Exit exit =
      shell("chmod 555 .; " + as_a_user + "stackpipe convert in -o old.folded; echo $?; chmod 755 .");
  EXPECT_EQ(exit.out, "1\n");
  EXPECT_THAT(exit.err, HasSubstr("cannot write old.folded: Permission denied"));
  expect_no_trace();
}

TEST_F(Faults, PipesLinksAndDevicesStayWhatTheyAre) {
  const Exit exit = shell(
      "mkfifo pipe.folded; ln -s old.folded link.folded; ln -s nowhere/yet dangling.folded; chmod 640 "
      "old.folded\n"
      "stackpipe convert in -o pipe.folded -o link.folded -o dangling.folded -o /dev/null &\n"
      "cat pipe.folded; wait; cat old.folded nowhere/yet; stat -c %F pipe.folded link.folded /dev/null; stat "
      "-c %a old.folded");
  EXPECT_EQ(exit.out,
            repeated("main;first 20000\n", 3) + "fifo\nsymbolic link\ncharacter special file\n640\n");
}

TEST_F(Faults, AKillAtAnyTimeLeavesEachOutputOldOrWhole) {
  std::mt19937 random(9);
  write("in", random_perf(random, 20'000));
  const std::string command = "stackpipe convert -q in --temp-dir . -o old.folded -o new.json";
  shell("cp old.folded before; " + command + "; mv old.folded after; mv new.json whole");
  for (int turn = 0; turn < 15; ++turn) {
    shell("cp before old.folded; rm -f new.json; timeout -s KILL 0.0" + std::to_string(random() % 990 + 10) +
          ' ' + command);
    EXPECT_TRUE(read("old.folded") == read("before") || read("old.folded") == read("after"));
    EXPECT_TRUE(!std::filesystem::exists(path("new.json")) || read("new.json") == read("whole"));
  }
  // A kill between two system calls can leave a hidden name, which the next run clears away.
  shell(command);
  EXPECT_THAT(names(), ElementsAre("after", "before", "in", "new.json", "old.folded", "whole"));
}

TEST_F(Faults, AListOrPipelineThatIsCutOffIsRefused) {
  shell(
      "(echo in | gzip; echo more | gzip | head -c 10) > list; (echo '{readers: [auto], writers: [folded]}' "
      "| gzip; head -c 10 list) > p");
  EXPECT_THAT(shell("stackpipe convert --inputs-from list").err, HasSubstr("list is cut off"));
  EXPECT_THAT(shell("stackpipe run p in").err, HasSubstr("this pipeline is cut off"));
}

}  // namespace
}  // namespace stackpipe::test
