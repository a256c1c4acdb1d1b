#include <filesystem>

#include "library/run/run.hpp"
#include "readers/partial/seal.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

struct Stopped {};

class Checkpoints : public testing::Test, protected Folder {
 protected:
  Checkpoints() { write("in", random_perf(random_, 400)); }

  /// Runs `yaml`, in which @ is the folder, saving after every chunk. It breaks off at progress report
  /// `stop`.
  Report run(const std::string& yaml, int stop = -1, bool saves = true) {
    const Pipeline pipeline =
        parse_pipeline(replaced(yaml, "@", path()), "p.yaml", allowing(path()), registry());
    const RunSettings settings{.jobs = 1 + static_cast<unsigned>(random_() % 3),
                               .checkpoint_path = saves ? path("state") : "",
                               .checkpoint_interval = {},
                               .on_progress =
                                   [&](const Progress&) {
                                     if (stop-- == 0) throw Stopped{};
                                   },
                               .chunk_size = 3000,
                               .sums_held = 30,
                               .samples_held = 30};
    return run_pipeline(pipeline, settings, registry());
  }

  std::string refusal(const std::string& yaml) {
    try {
      run(yaml);
    } catch (const UsageError& error) {
      return replaced(error.what(), path(), "");
    }
    return "no refusal";
  }

  void leave_a_checkpoint() { ASSERT_THROW(run(simple, 12), Stopped); }

  const std::string simple = "readers: [perf: @in]\nwriters: [chrome: @out]";

 private:
  std::mt19937 random_{16};
};

TEST_F(Checkpoints, NonsenseUnderARightChecksumIsRefused) {
  write("in", "app 7 1.000000: 1 cycles:\n\t1 f (/a)\n\n");
  ASSERT_THROW(run(simple, 2), Stopped);
  const std::string body = read("state").substr(0, read("state").size() - seal_size);
  // It ends in its one sample: stack, thread, labels, the number of values, and those two.
  for (std::size_t back = 1; back <= 6; ++back) {
    std::string changed = body;
    changed[body.size() - back] = 100;
    write("state", changed + seal_of(changed));
    EXPECT_THAT(refusal(simple), HasSubstr("stored data is damaged")) << back;
  }
}

TEST_F(Checkpoints, OneIsKeptPastALimitAndGoesOnUnderAHigher) {
  run(simple, -1, false);
  const std::string expected = read("out");
  leave_a_checkpoint();
  EXPECT_THROW(run(simple + "\nlimits: {depth: 1}"), LimitError);
  EXPECT_GT(run(simple + "\nlimits: {depth: 100}").resumed_at, 0);
  EXPECT_TRUE(read("out") == expected);
}

TEST_F(Checkpoints, ResumingAnywhereGivesTheSameBytesAndSummary) {
  write("bad", replaced(read("in"), "lib1.so)\n\nworker 2", "lib1.so)\n!\n\nworker 2"));
  write("array", "[" + replaced(fold(read("in"), "perf", "samples"), "}\n{", "},{") + "]");
  shell("gzip -c bad | head -c -300 > cut");
  for (const char* rest : {"writers: [flamegraph: {path: @out, palette: module}]",
                           "filters: [min_samples: 3, smooth, min_count]\nwriters: [samples: @out]"}) {
    const std::string yaml = std::string("readers: [auto: [@bad, @array, @cut], perf: @in]\n") + rest;
    const Report unbroken = run(yaml, -1, false);
    const std::string expected = read("out");
    ASSERT_GT(unbroken.skipped(), 5);
    for (const int stop : {2, 7, 29}) {
      std::filesystem::remove(path("out"));
      std::optional<Report> report;
      int attempts = 0;
      while (!report) {
        ASSERT_LT(++attempts, 200);
        try {
          report = run(yaml, stop);
        } catch (const Stopped&) {
          ASSERT_FALSE(std::filesystem::exists(path("out")));
        }
      }
      EXPECT_GT(std::exchange(report->resumed_at, 0), 0);
      EXPECT_TRUE(read("out") == expected) << stop;
      EXPECT_EQ(to_json(*report), to_json(unbroken));
      EXPECT_THAT(names(), ElementsAre("array", "bad", "cut", "in", "out"));
    }
  }
}

TEST_F(Checkpoints, TellWhereTheRunResumed) {
  EXPECT_EQ(run(simple).resumed_at, 0);
  leave_a_checkpoint();
  EXPECT_THAT(names(), ElementsAre("in", "out", "state", "state.samples"));
  const std::uint64_t offset = run(simple).resumed_at;
  EXPECT_GT(offset, 20'000);
  EXPECT_EQ(read("in").substr(offset - 2, 8), "\n\nworker");
}

TEST_F(Checkpoints, AreRefusedWhenThePipelineHasChanged) {
  leave_a_checkpoint();
  EXPECT_THAT(refusal(simple + "\nfilters: [smooth: 2]"),
              AllOf(HasSubstr("the pipeline has changed"), HasSubstr(R"(filter smooth window="2")")));
  EXPECT_GT(run(simple).resumed_at, 0);
}

TEST_F(Checkpoints, AreRefusedWhenAnInputHasChanged) {
  leave_a_checkpoint();
  const auto time = std::filesystem::last_write_time(path("in"));
  write("in", replaced(read("in"), "worker", "wormer"));
  std::filesystem::last_write_time(path("in"), time);
  EXPECT_THAT(refusal(simple), HasSubstr("the input in has changed"));
}

TEST_F(Checkpoints, AreRefusedWhenDamaged) {
  leave_a_checkpoint();
  const std::string good = read("state");
  for (std::size_t at = 0; at < good.size(); at += 37) {
    std::string bad = good;
    bad[at] ^= 1;
    write("state", bad);
    ASSERT_THAT(refusal(simple), HasSubstr("damaged"));
    write("state", good.substr(0, at + 1));
    if (at + 1 < good.size()) {
      ASSERT_THAT(refusal(simple), HasSubstr("damaged"));
    }
  }
  write("state", good);
  const std::string spool = read("state.samples");
  write("state.samples", spool.substr(0, 50) + '~' + spool.substr(51));
  EXPECT_THAT(refusal(simple), HasSubstr("state.samples is damaged"));
  std::filesystem::remove(path("state.samples"));
  EXPECT_THAT(refusal(simple), HasSubstr("cannot open state.samples"));
}

TEST_F(Checkpoints, NeverReplaceAnotherFile) {
  write("state", "my notes");
  EXPECT_THAT(refusal(simple), HasSubstr("not a checkpoint"));
  EXPECT_THAT(refusal("readers: [perf: @in]\nwriters: [chrome: @state]"),
              HasSubstr("--checkpoint: state is the output"));
  EXPECT_EQ(read("state"), "my notes");
}

TEST_F(Checkpoints, AreRefusedForWhatCannotResume) {
  EXPECT_THAT(refusal("readers: [perf]\nwriters: [chrome: @out]"),
              HasSubstr("standard input cannot be resumed"));
  EXPECT_THAT(refusal("readers: [perf: @in]\nwriters: [chrome]"),
              HasSubstr("standard output cannot be resumed"));
  EXPECT_THAT(refusal("readers: [perf: @in]\nwriters: [chrome: /dev/null]"),
              HasSubstr("needs regular files"));
}

TEST_F(Checkpoints, DoNotOutliveAFailureThatWouldRecur) {
  write("in", read("in") + repeated("!\n", 500));
  EXPECT_THROW(run(simple), RunError);
  EXPECT_THAT(names(), ElementsAre("in"));
}

}  // namespace
}  // namespace stackpipe::test
