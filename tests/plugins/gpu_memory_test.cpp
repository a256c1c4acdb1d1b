#include <fmt/core.h>

#include <set>

#include "plugins/gpu_memory/line.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

using gpu_memory::Touch;

std::string classified(std::vector<Touch> touches) {
  const gpu_memory::Cost cost = gpu_memory::classify(touches);
  return fmt::format("{} {} {} {}", gpu_memory::pattern_names.at(static_cast<std::size_t>(cost.pattern)),
                     cost.sectors, cost.useful_bytes, cost.wasted_bytes());
}

std::string accesses(const std::string& trace, const std::string& from = "gpu_memory") {
  return fold(trace, from, "folded={metric: samples}");
}

TEST(GpuMemory, ClassifiesAccesses) {
  EXPECT_EQ(classified({{30, 0, 4}}), "coalesced 2 4 60");
  EXPECT_EQ(classified({{0, 0, 4}, {4, 1, 4}, {8, 2, 4}}), "coalesced 1 12 20");
  EXPECT_EQ(classified({{8, 2, 4}, {0, 0, 4}, {20, 5, 4}}), "coalesced 1 12 20");
  EXPECT_EQ(classified({{64, 0, 4}, {64, 1, 4}}), "coalesced 1 4 28");
  EXPECT_EQ(classified({{0, 0, 4}, {64, 1, 4}, {128, 2, 4}}), "strided 3 12 84");
  EXPECT_EQ(classified({{8, 0, 4}, {4, 1, 4}, {0, 2, 4}}), "strided 1 12 20");
  EXPECT_EQ(classified({{0, 0, 4}, {2, 1, 4}}), "strided 1 6 26");
  EXPECT_EQ(classified({{0, 0, 4}, {4, 1, 4}, {12, 2, 4}}), "irregular 1 12 20");
  EXPECT_EQ(classified({{UINT64_MAX - 3, 0, 4}, {0, 1, 4}}), "strided 2 8 56");
}

TEST(GpuMemory, CountsDistinctBytesAndSectors) {
  std::mt19937 random(3);
  for (int round = 0; round < 500; ++round) {
    std::vector<Touch> touches;
    std::set<std::uint64_t> bytes;
    std::set<std::uint64_t> sectors;
    const std::uint64_t step = random() % 80;
    const auto width = static_cast<std::uint32_t>(1 + random() % 70);
    for (std::uint32_t lane = 0, lanes = 1 + random() % 32; lane < lanes; ++lane) {
      const Touch& touch = round % 2 == 0
                               ? touches.emplace_back(Touch{round + lane * step, lane, width})
                               : touches.emplace_back(Touch{random() % 900, lane,
                                                            static_cast<std::uint32_t>(1 + random() % 70)});
      for (std::uint64_t at = touch.address; at <= touch.last_byte(); ++at)
        sectors.insert(*bytes.insert(at).first / 32);
    }
    const gpu_memory::Cost cost = gpu_memory::classify(touches);
    ASSERT_EQ(cost.useful_bytes, bytes.size());
    ASSERT_EQ(cost.sectors, sectors.size());
  }
}

TEST(GpuMemory, ReadsHexAsTheLibraryDoes) {
  std::mt19937 random(6);
  for (int round = 0; round < 20'000; ++round) {
    std::string text(1 + random() % 18, '0');
    for (char& c : text)
      c = random() % 30 == 0 ? static_cast<char>(random()) : "0123456789abcdefABCDEF"[random() % 22];
    if (to_lower(text).starts_with("0x")) continue;
    std::uint64_t number = 0;
    ASSERT_EQ(gpu_memory::read_hex(text, number) ? std::optional(number) : std::nullopt,
              parse_integer<std::uint64_t>(text, 16))
        << text;
  }
}

TEST(GpuMemory, GroupsLinesIntoAccesses) {
  EXPECT_EQ(fold("ld 0 0 0x0 4\nld  0\t1 40 4\nld 0 0 0X80 4\nld 1 1 84 4\nst 1 2 88 4\n"),
            "ld;coalesced 2\nld;strided 2\nst;coalesced 1\n");
  std::string wide;
  for (int lane = 0; lane < 65; ++lane) wide += fmt::format("ld 0 {} {:x} 4\n", lane, 4 * lane);
  EXPECT_EQ(accesses(wide), "ld;coalesced 3\n");
}

TEST(GpuMemory, SkipsMalformedLines) {
  for (const std::string line :
       {"ld 0 1 4", "ld 0 1 4 0", "ld 0 1 0x 4", "ld 0 -1 4 4", "ld 0 1 4 4 4", "ld 0 1 ffffffffffffffff 2",
        "ld 0 1 10000000000000000 4", "ld 0 4294967296 4 4", "ld 0 1 4g 4"}) {
    const Outcome outcome =
        convert({.input = "ld 0 0 0 4\n" + line + "\n# note\nld 0 2 8 4\n", .from = "gpu_memory"});
    EXPECT_EQ(outcome.output, "ld;coalesced 1\n") << line;
    EXPECT_THAT(outcome.summary, HasSubstr("skipped  1 line\n         in0:2: not INSTRUCTION")) << line;
  }
}

TEST(GpuMemory, NeverSplitsAnAccess) {
  std::mt19937 random(4);
  for (int round = 0; round < 20; ++round) {
    Job job{.input = "", .from = "gpu_memory", .to = "samples"};
    for (std::size_t line = 0, warp = 0; line < 400; ++line) {
      warp += random() % (2 + 10 * round) == 0 ? 1 : 0;
      job.input += random() % 50 == 0 ? "# note\n"
                                      : fmt::format("ld {} {} {:x} 4\n", warp,
                                                    round % 2 == 0 ? random() % 40 : line, 4 * line);
    }
    const std::string whole = convert(job).output;
    job.settings = {.jobs = 3, .chunk_size = 1 + random() % 300};
    ASSERT_EQ(convert(job).output, whole);
  }
}

TEST(GpuMemory, GroupsInterleavedWarpsInABoundedBuffer) {
  const std::string trace = "a 0 0 0 4\na 1 0 0 4\nb 0 0 0 4\na 0 1 40 4\na 1 1 4 4\na 0 0 0 4\n";
  EXPECT_EQ(accesses(trace, "auto={interleaved: true}"), "a;coalesced 2\na;strided 1\nb;coalesced 1\n");
  EXPECT_THAT(convert({.input = trace, .from = "gpu_memory={interleaved: true, buffer: 2}"}).summary,
              HasSubstr("raise buffer"));
}

TEST(GpuMemory, RunsItsExample) {
  const Folder folder;
  const Folder::Exit exit =
      folder.shell("ln -s '" SOURCE_DIR
                   "/examples' . && stackpipe run examples/gpu_memory.yaml --set writers.0.format=csv");
  EXPECT_EQ(std::count(exit.out.begin(), exit.out.end(), '\n'), 11);
  EXPECT_THAT(exit.out, HasSubstr("\n\"STG.flag\",992,"));
  EXPECT_THAT(folder.read("out/gpu_memory.svg"), HasSubstr("irregular"));
}

}  // namespace
}  // namespace stackpipe::test
