// The expected figures are those of the JDK's `jfr print --json`.
#include "readers/jfr/cursor.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string jfr_file(const std::string& name) {
  return Folder().shell("gzip -dc '" SOURCE_DIR "/tests/data/recordings/" + name + ".jfr.gz'").out;
}

std::uint64_t jfr_total(const std::string& file, const std::string& metric) {
  return total_of(fold(file, "auto", "folded={metric: " + metric + "}"));
}

TEST(JfrFiles, OfJdk11HaveSamplesLocksAndParks) {
  const std::string file = jfr_file("jdk11");
  EXPECT_EQ(total_of(fold(file)), 26);
  EXPECT_EQ(self_of(fold(file), "Bakery.knead"), 18);
  EXPECT_EQ(jfr_total(file, "cpu"), 26 * 2'000'000);
  EXPECT_EQ(jfr_total(file, "lock"), 3'898'720);
  EXPECT_EQ(jfr_total(file, "park"), 160'449'481);
  EXPECT_THAT(fold(file, "jfr={event: ExecutionSample}", "samples"),
              HasSubstr(R"({"ts":1798271163.154254902,)"));
}

TEST(JfrFiles, OfJdk25HaveAllocationsByClassAndNoHiddenFrames) {
  const std::string file = jfr_file("jdk25");
  EXPECT_EQ(self_of(fold(file), "Bakery.knead"), 59);
  EXPECT_EQ(jfr_total(file, "allocated"), 283'961'984);
  EXPECT_EQ(total_of(fold(file, "jfr={event: ThreadPark}")), 187'002'059);
  EXPECT_THAT(fold(file), AllOf(HasSubstr("bäcker_2;java.lang.Thread.run;Bakery.lambda$main$0;Bakery.bake;"),
                                Not(HasSubstr("$$Lambda"))));
  EXPECT_THAT(convert({file, "auto", {"group_by=class"}, "folded={metric: allocated}"}).output,
              HasSubstr("class=byte[];"));
  EXPECT_THAT(convert({file, "auto", {"group_by=state"}, "folded={metric: lock}"}).output,
              HasSubstr("state=BLOCKED;"));
}

TEST(JfrFiles, OfAsyncProfilerHaveWallTime) {
  const std::string file = jfr_file("async");
  EXPECT_EQ(jfr_total(file, "cpu"), 64 * 5'000'000);
  EXPECT_EQ(jfr_total(file, "wall"), std::uint64_t{255} * 20'000'000);
  EXPECT_EQ(jfr_total(file, "allocated"), 251'658'240);
  EXPECT_EQ(total_of(fold(file, "jfr={event: profiler.WallClockSample}")), 255);
}

TEST(JfrFiles, KeepTheirEventsThroughOtherFormats) {
  const std::string file = jfr_file("jdk11");
  for (const std::string writer : {"folded", "folded={metric: park}"})
    EXPECT_EQ(fold(fold(file, "auto", "samples"), "auto", writer), fold(file, "auto", writer));
  const Folder folder;
  folder.write("a.jfr", file);
  folder.write("p.yaml", "{readers: [auto: a.jfr], writers: [folded]}");
  EXPECT_EQ(folder.shell("stackpipe run p.yaml --partial a.partial && stackpipe convert a.partial").out,
            fold(file));
}

TEST(JfrFiles, AddUpOverChunksAndSurviveACutInTheLast) {
  const std::string first = jfr_file("jdk11");
  const std::string both = first + jfr_file("jdk25");
  EXPECT_EQ(total_of(fold(both)), 26 + 75);
  for (const std::size_t kept : {2, 30, 5000}) {
    const Outcome cut = convert({both.substr(0, first.size() + kept)});
    EXPECT_EQ(cut.output, fold(first));
    EXPECT_THAT(cut.summary,
                HasSubstr(fmt::format("at byte {}: the last record is cut off", first.size() + kept)));
  }
  EXPECT_THAT(failure_of({first.substr(0, 5000)}), HasSubstr("at byte 5000: the recording is cut off"));
  EXPECT_THAT(failure_of({first + "more"}),
              HasSubstr(fmt::format("at byte {}: no chunk starts here", first.size())));
}

TEST(JfrFiles, WeighEachSampleByThePeriodOfItsTime) {
  const std::string slower = replaced(jfr_file("jdk25"), "2 ms", "8 ms");
  const Outcome both = convert({.input = jfr_file("jdk11") + slower, .to = "folded={metric: cpu}"});
  EXPECT_EQ(total_of(both.output), 26 * 2'000'000 + 75 * 8'000'000);
  EXPECT_THAT(both.summary, HasSubstr("the sampling period changes"));
}

TEST(JfrFiles, HaveTextsInTheJvmsOwnUtf8) {
  jfr::Cursor in(
      "\x03\x07"
      "a\xED\xA0\xBD\xED\xB8\x80",
      "", 0);
  EXPECT_EQ(std::get<std::string>(in.text()), "a\xF0\x9F\x98\x80");
}

TEST(JfrFiles, ListTheirEventsWhenTheChosenOneIsMissing) {
  EXPECT_THAT(failure_of({jfr_file("jdk11"), "jfr={event: ThreadSleep}"}),
              AllOf(HasSubstr("no jdk.ThreadSleep events"), HasSubstr("jdk.ThreadPark (50)")));
}

TEST(JfrFiles, GiveAResultOrAClearErrorWhenDamaged) {
  std::mt19937 random(6);
  const std::string sound = jfr_file("async");
  for (int round = 0; round < 40; ++round) {
    std::string damaged = sound;
    damaged[4 + random() % (round % 4 == 0 ? 64 : sound.size() - 4)] = static_cast<char>(random());
    ASSERT_THAT(failure_of({damaged}), testing::AnyOf("no failure", StartsWith("run: "))) << round;
  }
}

TEST(JfrFiles, NeverGiveOtherNamesForABlockOfZeros) {
  const std::string sound = jfr_file("jdk11");
  const std::string expected = fold(sound);
  int refused = 0;
  for (std::size_t at = 4096; at + 4096 < sound.size(); at += 4096) {
    const std::string damaged = std::string(sound).replace(at, 4096, 4096, '\0');
    if (failure_of({damaged}) != "no failure") {
      ++refused;
    } else {
      EXPECT_EQ(fold(damaged), expected) << at;
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace stackpipe::test
