
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

// Slow, literal readings of the filters' rules, to hold the streaming ones to.

bool passes_through(const Stack& stack, const Stack& path, std::size_t depth) {
  return stack.size() >= depth &&
         std::equal(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(depth), stack.begin());
}

std::vector<Stack> plain_min_count(const std::vector<Stack>& stacks, std::size_t count) {
  std::vector<Stack> result = stacks;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    for (Stack& kept = result[i]; !kept.empty(); kept.pop_back()) {
      std::size_t first = i;
      std::size_t end = i;
      while (first > 0 && passes_through(stacks[first - 1], kept, kept.size())) --first;
      while (end < stacks.size() && passes_through(stacks[end], kept, kept.size())) ++end;
      if (end - first >= count) break;
    }
  }
  return result;
}

std::vector<Stack> plain_smooth(std::vector<Stack> stacks, std::size_t window, bool replace) {
  for (std::size_t i = 1; i < stacks.size(); ++i) {
    for (Stack path = stacks[i - 1]; !passes_through(stacks[i], path, path.size()); path.pop_back()) {
      bool is_back = false;
      for (std::size_t j = i + 1; j <= i + window && j < stacks.size(); ++j)
        is_back |= passes_through(stacks[j], path, path.size());
      if (is_back && (replace || passes_through(path, stacks[i], stacks[i].size()))) stacks[i] = path;
    }
  }
  return stacks;
}

std::vector<Stack> plain_min_samples(const std::vector<Stack>& stacks, std::ptrdiff_t count, bool by_position,
                                     bool truncate) {
  std::vector<Stack> result;
  for (const Stack& stack : stacks) {
    Stack& kept = result.emplace_back();
    for (std::size_t depth = 0; depth < stack.size(); ++depth) {
      const auto has_it = [&](const Stack& other) {
        return by_position ? passes_through(other, stack, depth + 1)
                           : std::count(other.begin(), other.end(), stack[depth]) > 0;
      };
      if (std::count_if(stacks.begin(), stacks.end(), has_it) >= count) {
        kept.push_back(stack[depth]);
      } else if (truncate) {
        break;
      }
    }
  }
  return result;
}

std::vector<std::string> texts(const std::vector<Stack>& stacks) {
  std::vector<std::string> all;
  all.reserve(stacks.size());
  for (const Stack& stack : stacks) all.push_back(joined(stack));
  return all;
}

TEST(MinCount, FollowsItsRule) {
  std::mt19937 random(7);
  for (std::size_t round = 0; round < 60; ++round) {
    const std::vector<Stack> stacks = random_stacks(random, 60);
    const std::size_t count = 1 + round % 6;
    ASSERT_EQ(filtered(texts(stacks), {fmt::format("min_count={}", count)}),
              texts(plain_min_count(stacks, count)));
  }
}

TEST(Smooth, FollowsItsRule) {
  std::mt19937 random(8);
  for (std::size_t round = 0; round < 60; ++round) {
    const std::vector<Stack> stacks = random_stacks(random, 60);
    const std::size_t window = 1 + round % 5;
    const bool replace = round % 2 == 0;
    ASSERT_EQ(filtered(texts(stacks), {fmt::format("smooth={{window: {}, replace: {}}}", window, replace)}),
              texts(plain_smooth(stacks, window, replace)));
  }
}

TEST(MinSamples, FollowsItsRule) {
  std::mt19937 random(9);
  for (int round = 0; round < 60; ++round) {
    const std::vector<Stack> stacks = random_stacks(random, 30);
    const int count = 1 + round / 4;
    const bool by_position = round % 2 == 0;
    const bool truncate = round % 4 < 2;
    const std::string filter =
        fmt::format("min_samples={{count: {}, by: {}, gaps: {}}}", count,
                    by_position ? "position" : "function", truncate ? "truncate" : "splice");
    ASSERT_EQ(filtered(texts(stacks), {filter}),
              texts(plain_min_samples(stacks, count, by_position, truncate)))
        << filter;
  }
}

const std::vector<std::vector<std::string>> chains{
    {"min_count=3"},
    {"smooth=2"},
    {"smooth={window: 4, replace: true}"},
    {"min_samples=40"},
    {"smooth=3", "min_samples={count: 9, by: position}", "min_count=4"}};

TEST(Property, ACountIsAsManySamplesInARow) {
  std::mt19937 random(10);
  for (std::size_t round = 0; round < 50; ++round) {
    std::string runs;
    std::string singles;
    for (const Stack& stack : random_stacks(random, 40)) {
      const std::size_t count = 1 + random() % 4;
      runs += fmt::format("{} {}\n", joined(stack), count);
      singles += repeated(joined(stack) + " 1\n", count);
    }
    const auto& filters = chains[round % chains.size()];
    ASSERT_EQ(spans({runs, "folded", filters}), spans({singles, "folded", filters}));
  }
}

TEST(Property, FiltersConserveEveryTotal) {
  std::mt19937 random(11);
  for (std::size_t round = 0; round < 20; ++round) {
    const std::string perf = random_perf(random, 300);
    for (const char* writer : {"folded", "folded={metric: samples}"}) {
      ASSERT_EQ(total_of(convert({perf, "perf", chains[round % chains.size()], writer}).output),
                total_of(fold(perf, "perf", writer)));
    }
  }
}

TEST(TimeFilters, KeepThreadsApartAndTheWholeInOrder) {
  const std::string input =
      R"([{"ts": 1, "thread": "x", "stack": ["f"]}, {"ts": 2, "thread": "y", "stack": ["f"]},
                                {"ts": 3, "thread": "x", "stack": ["f"]}, {"ts": 4, "thread": "y", "stack": ["g"]}])";
  EXPECT_EQ(convert({input, "auto", {"min_count"}, "folded={merge: false}"}).output,
            "x;f 1\ny;[empty] 1\nx;f 1\ny;[empty] 1\n");
}

}  // namespace
}  // namespace stackpipe::test
