// How the engine shares out or saves work must not show in the results.
#include <atomic>
#include <set>

#include "core/threads/ordered_workers.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(RunEach, CallsEveryTaskOnceAndThrowsTheFirstFailure) {
  for (const unsigned workers : {1U, 4U}) {
    std::vector<std::atomic<int>> calls(50);
    run_each(workers, calls.size(), [&](std::size_t index) { ++calls[index]; });
    EXPECT_TRUE(std::ranges::all_of(calls, [](const auto& count) { return count == 1; }));
    const auto fail_from_third = [](std::size_t index) {
      if (index >= 2) throw std::runtime_error(std::to_string(index));
    };
    EXPECT_THAT([&] { run_each(workers, 9, fail_from_third); },
                testing::ThrowsMessage<std::runtime_error>("2"));
  }
}

TEST(RunInOrder, KeepsASlotForItsItemUntilThatIsCommitted) {
  for (const unsigned workers : {1U, 4U}) {
    std::vector<int> slots(6);
    std::set<std::size_t> used;
    std::vector<int> committed;
    int taken = 0;
    run_in_order(workers, slots.size(),
                 {.take =
                      [&](std::size_t /*worker*/, std::size_t slot) {
                        used.insert(slot);
                        return (slots[slot] = taken++) < 2000;
                      },
                  .process = [&](std::size_t /*worker*/, std::size_t slot) { slots[slot] *= 3; },
                  .commit =
                      [&](std::size_t slot) {
                        committed.push_back(slots[slot]);
                        return true;
                      }});
    ASSERT_EQ(committed.size(), 2000);
    for (int i = 0; i < 2000; ++i) ASSERT_EQ(committed[i], 3 * i);
    // One worker never has to leave the slot that is in its cache.
    EXPECT_LE(used.size(), workers == 1 ? 1 : slots.size());
  }
}

TEST(WritersSideBySide, GiveTheFilesAndMessagesOfOneThread) {
  const Folder folder;
  std::mt19937 random(20);
  // More samples than are gathered at a time, and filters that add stacks between the writers' turns.
  folder.write("in", random_perf(random, 5000));
  folder.write("p.yaml", R"(
readers: [perf: in]
writers:
  - chrome: {path: out/trace.json, filters: [smooth: 2, rename: {match: '^(.)', to: 'x$1'}]}
  - html: {path: out/page.html, filters: [hide: first_missing]}
  - budget: {path: out/budget.txt, rules: [{match: second_missing, total: 1%}, {match: ., total: 1%}]}
  - flamegraph: {path: out/flame.svg, filters: [min_samples: 3, hide: third_missing]}
  - folded: out/all.folded
  - pprof: out/all.pb.gz
)");
  const Folder::Exit alone = folder.shell("stackpipe run p.yaml --jobs 1; mv out alone");
  const Folder::Exit together = folder.shell("stackpipe run p.yaml --jobs 4");
  EXPECT_EQ(together.status, 3);
  EXPECT_EQ(together.err, alone.err);
  EXPECT_THAT(together.err, testing::ContainsRegex("first_missing.*third_missing.*second_missing"));
  EXPECT_EQ(folder.shell("diff -r alone out").status, 0);
  EXPECT_THAT(folder.read("out/page.html"),
              AllOf(HasSubstr("first_missing"), Not(HasSubstr("third_missing"))));
}

TEST(WritersSideBySide, LeaveNoFileIfOneFails) {
  const Folder folder;
  folder.write("p.yaml",
               "{readers: [folded], writers: [flamegraph: a.svg, exec: {path: b, command: [sh, -c, exit 7]}, "
               "folded: c]}");
  const Folder::Exit run = folder.shell("stackpipe run p.yaml --jobs 3 --allow-exec", "main;f 1\n");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(folder.names(), ElementsAre("p.yaml"));
}

TEST(CallsThatAreAddedUp, GiveTheStacksOfCallsThatAreNot) {
  const Folder folder;
  std::mt19937 random(23);
  folder.write("in", replaced(convert({.input = random_perf(random, 500), .to = "chrome"}).output,
                              "stackpipe", "tracer"));
  // top counts calls, so beside it no sample is added to another.
  folder.shell("stackpipe convert in -o alone.folded; stackpipe convert in -o beside.folded -o top.md");
  EXPECT_GT(parse_folded(folder.read("alone.folded")).size(), 10);
  EXPECT_EQ(folder.read("alone.folded"), folder.read("beside.folded"));
  EXPECT_THAT(folder.read("top.md"), HasSubstr("calls"));
}

TEST(LargeFlameGraph, IsTheSameOnAnyNumberOfThreads) {
  std::string input;
  for (int i = 0; i < 6000; ++i)
    input += fmt::format("main;a{};b{};a{} {}\n", i % 700, i, i % 9, 1 + i % 5 * 9);
  const auto draw = [&](unsigned jobs) {
    return convert({.input = input, .to = "flamegraph", .settings = {.jobs = jobs}}).output;
  };
  EXPECT_TRUE(draw(1) == draw(3));
}

}  // namespace
}  // namespace stackpipe::test
