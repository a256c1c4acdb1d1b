#include "stackpipe/samples_to_trace.hpp"

#include <cmath>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string trace(const std::vector<TraceSample>& samples, std::size_t min_count = 1) {
  std::string text;
  for (const TraceEvent& event : samples_to_trace(samples, min_count)) {
    text += fmt::format("{}{}{}@{}", text.empty() ? "" : " ",
                        event.kind == TraceEvent::Kind::start ? '+' : '-', event.name, event.ts);
  }
  return text;
}

TEST(SamplesToTrace, NestsCalls) {
  EXPECT_EQ(trace({{7.5, {"main"}}, {9.2, {"main", "my_func"}}, {10.7, {"main"}}}),
            "+main@7.5 +my_func@9.2 -my_func@10.7 -main@10.7");
  EXPECT_EQ(trace({{1, {"main", "fib", "fib"}}, {2, {"main", "fib"}}}),
            "+main@1 +fib@1 +fib@1 -fib@2 -fib@2 -main@2");
  EXPECT_EQ(trace({{1, {"main"}}, {2, {"main"}}, {3, {}}}, 2), "+main@1 -main@3");
  EXPECT_EQ(trace({}), "");
}

TEST(SamplesToTrace, SortsAndKeepsAnyTimeExactly) {
  EXPECT_EQ(trace({{1e300, {}}, {-1e-12, {"a"}}}), "+a@-1e-12 -a@1e+300");
  EXPECT_THROW(samples_to_trace({{std::nan(""), {"a"}}}), std::invalid_argument);
}

TEST(SamplesToTrace, AgreesWithTheProgram) {
  std::mt19937 random(12);
  for (std::size_t min_count = 1; min_count < 6; ++min_count) {
    std::vector<TraceSample> samples;
    std::vector<std::string> stacks;
    for (const Stack& stack : random_stacks(random, 100)) {
      stacks.push_back(joined(stack));
      samples.push_back({static_cast<double>(stacks.size()), stack});
    }
    EXPECT_EQ(trace(samples, min_count),
              spans({json_samples(stacks), "samples", {fmt::format("min_count={}", min_count)}}));
  }
}

}  // namespace
}  // namespace stackpipe::test
