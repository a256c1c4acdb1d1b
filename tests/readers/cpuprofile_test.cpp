#include <fmt/ranges.h>

#include <numeric>
#include <utility>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(CpuProfile, NodesMayHaveAnyIdsAndComeInAnyOrder) {
  std::mt19937 random(21);
  for (const std::int64_t step : std::initializer_list<std::int64_t>{1, 3, 40, -1, 1LL << 40}) {
    std::vector<std::string> nodes;
    std::vector<std::string> stacks;
    std::vector<std::int64_t> samples;
    std::map<std::string, std::uint64_t> expected;
    for (std::int64_t i = 0; i < 300; ++i) {
      const std::int64_t parent = i == 0 ? 0 : static_cast<std::int64_t>(random() % i);
      nodes.push_back(fmt::format(R"({{"id":{},"callFrame":{{"functionName":"f{}"}}{}}})", i * step, i,
                                  i == 0 ? "" : fmt::format(R"(,"parent":{})", parent * step)));
      stacks.push_back(i == 0 ? "f0" : fmt::format("{};f{}", stacks[parent], i));
      samples.push_back(i * step);
      expected[stacks.back()] = 1;
    }
    std::ranges::shuffle(nodes, random);
    const std::string profile =
        fmt::format(R"({{"nodes":[{}],"samples":[{}],"timeDeltas":[{}1],"endTime":301}})",
                    fmt::join(nodes, ","), fmt::join(samples, ","), repeated("1,", 299));
    EXPECT_EQ(parse_folded(fold(profile, "cpuprofile")), expected) << step;
  }
}

TEST(CpuProfile, SamplesThatAreOutOfOrderLastUntilTheNextInTime) {
  std::mt19937 random(22);
  // More than the window holds. The nodes take turns, and their samples last 1, 2 and 3 microseconds.
  std::vector<int> order(6000);
  std::iota(order.begin(), order.end(), 0);
  for (auto at = order.begin(); at != order.end(); at += 20) std::shuffle(at, at + 7, random);
  std::vector<int> samples;
  std::vector<int> deltas;
  for (int last = 0; const int place : order) {
    const int time = place / 3 * 6 + place % 3 * (place % 3 + 1) / 2;
    samples.push_back(place % 3);
    deltas.push_back(time - std::exchange(last, time));
  }
  const std::string profile = fmt::format(
      R"({{"nodes":[{{"id":0,"callFrame":{{"functionName":"a"}}}},{{"id":1,"callFrame":{{"functionName":"b"}}}},)"
      R"({{"id":2,"callFrame":{{"functionName":"c"}}}}],"samples":[{}],"timeDeltas":[{}],"endTime":12000}})",
      fmt::join(samples, ","), fmt::join(deltas, ","));
  EXPECT_EQ(fold(profile, "cpuprofile"), "a 2000\nb 4000\nc 6000\n");
}

TEST(CpuProfile, DealsSamplesOutToTheLinesThatHaveTicks) {
  const std::string profile =
      R"({"nodes":[{"id":1,"hitCount":10,"positionTicks":[{"line":12,"ticks":6},{"line":15,"ticks":3}],)"
      R"("callFrame":{"functionName":"f","url":"a.js","lineNumber":9}}],"startTime":0,"endTime":11,)"
      R"("samples":[1,1,1,1,1,1,1,1,1,1],"timeDeltas":[1,1,1,1,1,1,1,1,1,1]})";
  EXPECT_EQ(fold(profile), "f 10\n");
  EXPECT_EQ(fold(profile, "auto", "folded={granularity: line}"),
            "f (a.js:10) 1\nf (a.js:12) 6\nf (a.js:15) 3\n");
}

}  // namespace
}  // namespace stackpipe::test
