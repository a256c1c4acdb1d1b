#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(FoldedWriter, SortsBytewiseByStack) {
  std::mt19937 random(13);
  const std::vector<std::string> names{"a", "a b", "a!", "a:", "a<", "ab", "\xe9", "A"};
  std::map<std::string, int> stacks;
  std::string input;
  for (int i = 0; i < 1000; ++i) {
    Stack stack(1 + random() % 3);
    for (std::string& name : stack) name = names[random() % names.size()];
    ++stacks[joined(stack)];
    input += joined(stack) + " 1\n";
  }
  std::string expected;
  for (const auto& [stack, count] : stacks) expected += fmt::format("{} {}\n", stack, count);
  EXPECT_EQ(fold(input, "folded"), expected);
}

TEST(FoldedWriter, SortsAcrossThePiecesThatThreadsWrite) {
  std::mt19937 random(14);
  // The longest line decides how many go into a piece: all, some, or one.
  for (const std::size_t longest : {10, 20'000, 600'000}) {
    const std::vector<std::string> names{"a", "a b", "a!", "a:", "a<", "ab"};
    std::map<std::string, int> stacks{{"a;" + std::string(longest, 'a'), 1}};
    for (int i = 0; i < 1500; ++i) {
      Stack stack(1 + random() % 6);
      for (std::string& name : stack) name = names[random() % names.size()];
      ++stacks[joined(stack)];
    }
    std::string sorted;
    std::string reversed;
    for (const auto& [stack, count] : stacks) sorted += fmt::format("{} {}\n", stack, count);
    for (auto at = stacks.rbegin(); at != stacks.rend(); ++at)
      reversed += fmt::format("{} {}\n", at->first, at->second);
    for (const unsigned jobs : {1U, 3U})
      EXPECT_TRUE(convert({.input = reversed, .from = "folded", .settings = {.jobs = jobs}}).output == sorted)
          << longest << ' ' << jobs;
  }
}

TEST(FoldedWriter, MergesByTheTextThatItWrites) {
  EXPECT_EQ(
      fold(R"([{"stack": ["a;b", "c\nd"]}, {"stack": ["a:b", {"name": "c d", "line": 3}]}, {"stack": []}])"),
      "[empty] 1\na:b;c d 2\n");
}

TEST(FoldedWriter, LeavesOutWhatWeighsNothing) {
  EXPECT_EQ(fold(R"([{"stack": ["a"], "weight": 0}, {"stack": ["b"], "weight": 1}])"), "b 1\n");
  EXPECT_THAT(convert({R"([{"stack": ["a"], "weight": 0}])"}).summary,
              HasSubstr("every sample has 0 of weight"));
}

TEST(FoldedWriter, RootsTakeTheNameThatEachSampleHad) {
  const std::string perf = "old name 7/8 1.000001: e:\n\t1 f\n\nnew 7/8 1.000002: e:\n\t1 f\n\n";
  EXPECT_EQ(fold(perf), "new;f 1\nold_name;f 1\n");
  EXPECT_EQ(fold(perf, "perf", "folded={root: pid}"), "new-7;f 1\nold_name-7;f 1\n");
  EXPECT_EQ(fold(perf, "perf", "folded={root: tid, merge: false}"), "old_name-7/8;f 1\nnew-7/8;f 1\n");
  EXPECT_EQ(fold(perf, "perf", "folded={root: none}"), "f 2\n");
}

}  // namespace
}  // namespace stackpipe::test
