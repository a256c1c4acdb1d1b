#include "cli/progress_bar.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Interruption : public testing::Test, protected Folder {
 protected:
  static std::string long_recording() {
    std::mt19937 random(17);
    return repeated(random_perf(random, 20'000), 5);
  }
};

TEST_F(Interruption, AKilledRunResumesToTheSameBytes) {
  write("in", long_recording());
  // On a fast machine the run may end before the kill, and is then tried again.
  const Exit exit = shell(R"(
    stackpipe convert -q in --filter smooth -o whole.json
    run() { exec stackpipe convert -q in --filter smooth -o out.json --checkpoint state --checkpoint-every 1ms "$@"; }
    for attempt in 1 2 3 4 5; do
      rm -f out.json
      run & victim=$!
      while [ ! -e state ] && [ ! -e out.json ]; do :; done
      kill -9 $victim; wait $victim
      [ ! -e state ] || break
    done
    (run --report r.json) && cmp whole.json out.json)");
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(read("r.json"), testing::ContainsRegex(R"("resumed_at": [1-9])"));
  EXPECT_THAT(names(), ElementsAre("in", "out.json", "r.json", "whole.json"));
}

TEST_F(Interruption, CtrlCLeavesNothingBehind) {
  write("in", long_recording());
  // Once all is written to the pipe, the run has spooled samples and is waiting for more.
  const Exit exit = shell(R"(
    mkfifo pipe
    env --default-signal=INT stackpipe convert pipe -o out.json --temp-dir . & victim=$!
    exec 3>pipe; cat in >&3
    kill -INT $victim; wait $victim)");
  EXPECT_EQ(exit.status, 130);
  EXPECT_THAT(names(), ElementsAre("in", "pipe"));
}

TEST_F(Interruption, AClosedPipeEndsQuietly) {
  write("in", long_recording());
  const Exit exit = shell("{ stackpipe convert in --to samples; echo $? >status; } | head -c 5");
  EXPECT_EQ(exit.err, "");
  EXPECT_EQ(read("status"), "0\n");
  shell("stackpipe convert in --to samples -o - -o other.folded | head -c 5");
  EXPECT_EQ(read("other.folded"), fold(read("in")));
}

TEST_F(Interruption, AFullDiskIsAClearError) {
  write("in", long_recording());
  write("out.json", "old");
  const Exit full = shell("stackpipe convert in >/dev/full");
  EXPECT_EQ(full.status, 1);
  EXPECT_EQ(full.err, "stackpipe: cannot write standard output: No space left on device\n");
  const Exit limited = shell("ulimit -f 100; stackpipe convert in -o out.json --temp-dir .");
  EXPECT_EQ(limited.status, 1);
  EXPECT_THAT(limited.err, HasSubstr("cannot write a temporary file in .: File too large"));
  EXPECT_EQ(read("out.json"), "old");
  EXPECT_THAT(names(), ElementsAre("in", "out.json"));
}

TEST_F(Interruption, APipeIsReadInParallelToTheSameBytes) {
  write("in", long_recording());
  EXPECT_EQ(
      shell(
          "stackpipe convert in --jobs 1 --filter min_samples=9 -o one.json && "
          "cat in | stackpipe convert --jobs 7 --filter min_samples=9 -o many.json && cmp one.json many.json")
          .status,
      0);
}

TEST_F(Interruption, ProgressShowsOnATerminalOnly) {
  write("in", long_recording());
  write("slow", "{ cat in; sleep 0.5; cat in; } | stackpipe convert -o out.svg");
  EXPECT_THAT(shell("TERM=xterm script -qec 'sh slow' /dev/null").out,
              AllOf(HasSubstr("\rreading "), HasSubstr("\r\x1b[Kread ")));
  EXPECT_THAT(shell("sh slow").err, StartsWith("read     "));
}

TEST(ProgressBar, GivesRateAndTimeLeftInTheRoomThereIs) {
  const Progress quarter{Progress::Phase::reading, 10ULL << 30, 40ULL << 30};
  EXPECT_EQ(cli::format_progress(quarter, 256 << 20, 80),
            "reading [======                  ]  25%  10 GiB  256 MiB/s  2:00 left");
  EXPECT_EQ(cli::format_progress(quarter, 256 << 20, 50), "reading  25%  10 GiB  256 MiB/s  2:00 left");
  EXPECT_EQ(cli::format_progress({Progress::Phase::reading, 1 << 20, 0}, 1 << 10, 80),
            "reading  1 MiB  1 KiB/s");
}

}  // namespace
}  // namespace stackpipe::test
