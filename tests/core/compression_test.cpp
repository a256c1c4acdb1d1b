#include "core/threads/ordered_workers.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Archives : public testing::TestWithParam<std::string> {
 protected:
  static std::string packed(const std::string& text) { return Folder().shell(GetParam() + " -c", text).out; }
};

TEST_P(Archives, AreReadByContentWithAllTheirMembers) {
  const std::string perf = data("perf/node.perf");
  EXPECT_EQ(fold(packed(perf)), fold(perf));
  EXPECT_EQ(
      fold(packed(perf.substr(0, 1001)) + packed("") + packed(perf.substr(1001)) + std::string(100, '\0')),
      fold(perf));
  EXPECT_EQ(fold(packed(std::string("\xFF\xFE"
                                    "a\0 \0002\0",
                                    8)),
                 "folded"),
            "a 2\n");
}

TEST_P(Archives, CutOffGiveWholeSamplesAndAWarning) {
  std::mt19937 random(15);
  const std::string perf = random_perf(random, 5000);
  const std::string archive = packed(perf.substr(0, 200'000)) + packed(perf.substr(200'000));
  for (int round = 0; round < 10; ++round) {
    Job job{archive.substr(0, archive.size() - 1 - random() % (archive.size() / 2)), "perf", {}, "folded"};
    const Outcome outcome = convert(job);
    EXPECT_THAT(outcome.summary, HasSubstr("in0 is cut off"));
    EXPECT_LE(outcome.report.skipped(), 1);
    // Exactly the samples that the input starts with, each with all its frames.
    std::size_t end = 0;
    for (Value taken; taken < outcome.report.totals[0].value; taken += Value::whole(1))
      end = perf.find("\n\n", end) + 2;
    EXPECT_EQ(outcome.output, fold(perf.substr(0, end)));
    job.settings.strict = true;
    EXPECT_THAT(failure_of(job), HasSubstr("cut off"));
  }
}

TEST_P(Archives, ACutOffCountIsNotTakenForASmallerOne) {
  const std::string start_of_next = packed("34\n").substr(0, 6);
  EXPECT_EQ(fold(packed("a;b 1\na;c 12") + start_of_next), "a;b 1\n");
}

TEST_P(Archives, DamagedAreAnError) {
  std::string archive = packed(data("perf/node.perf"));
  archive[archive.size() / 2] ^= 0x55;
  EXPECT_THAT(failure_of({archive}), HasSubstr("in0: the " + GetParam() + " data is damaged"));
}

TEST_P(Archives, AreWrittenByEnding) {
  const Folder folder;
  const std::string name = GetParam() == "gzip" ? "out.folded.gz" : "out.folded.zst";
  const std::string line = repeated("some;frames;", 50'000) + "leaf 1\n";
  EXPECT_TRUE(folder.shell("stackpipe convert -o " + name + " && " + GetParam() + " -dc " + name, line).out ==
              line);
}

INSTANTIATE_TEST_SUITE_P(Compression, Archives, testing::Values("gzip", "zstd"),
                         [](const auto& info) { return info.param; });

TEST(Cores, FollowAContainersQuota) {
  EXPECT_EQ(cores_in_quota("150000 100000"), 2);
  EXPECT_EQ(cores_in_quota("400000 100000"), 4);
  EXPECT_EQ(cores_in_quota("max 100000"), std::nullopt);
  EXPECT_EQ(cores_in_quota("-1 100000"), std::nullopt);
}

}  // namespace
}  // namespace stackpipe::test
