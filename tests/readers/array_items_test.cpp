#include "readers/json/array_items.hpp"

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(ArrayItems, GivesEachItemOnceAndLeavesTheRestWhereverItIsCut) {
  const std::vector<std::string> kinds{R"({"a":[{"b":1},{"c":"},{\"x"}]})",
                                       "{\n\"s\": \"\\ud83d\\ude00,{\"\n}",
                                       "{}",
                                       "[1,[2],3]",
                                       "-12.5e3",
                                       "true"};
  std::mt19937 dice(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string whole;
    std::vector<std::pair<std::string, std::uint64_t>> expected;
    for (auto count = dice() % 200; count > 0; --count) {
      whole += dice() % 2 == 0 ? "\n " : "";
      expected.emplace_back(kinds[dice() % (trial % 2 == 0 ? 3 : kinds.size())],
                            std::ranges::count(whole, '\n'));
      whole += expected.back().first + ',';
    }
    const std::string rest =
        std::array{"7]", "{oops},", "{\"cut"}.at(dice() % 3) + repeated("{},", dice() % 300);
    const std::size_t known = dice() % (whole.size() + 1);
    std::string text = whole.substr(0, known);
    const std::string unread = whole.substr(known) + rest;
    MemorySource input(unread);

    std::vector<std::pair<std::string, std::uint64_t>> found;
    ArrayItems items{.jobs = trial % 3 == 0 ? 1U : 3U, .deepest = 9, .piece_size = 32 + dice() % 500};
    const ArrayItems::Progress progress = items.read(
        text, input, [&](const ArrayItems::Item& item) { found.emplace_back(item.text, item.first_line); });
    ASSERT_EQ(found, expected) << trial;
    ASSERT_EQ(progress.bytes, whole.size());
    ASSERT_EQ(progress.lines, std::ranges::count(whole, '\n'));
    std::string tail(unread.size(), '\0');
    tail.resize(input.fill(tail.data(), tail.size()));
    ASSERT_EQ(text + tail, rest);
  }
}

TEST(ArrayItems, AnItemThatIsTooDeepForItIsStillRead) {
  const std::string events = repeated(R"({"ph":"X","name":"f","ts":1,"dur":0},)", 5000);
  const std::string deep =
      R"({"ph":"X","name":"deep","ts":2,"dur":3,"args":)" + repeated("[", 100) + repeated("]", 100) + "},";
  EXPECT_EQ(fold('[' + events + deep + events + R"({"ph":"X","name":"m","ts":0,"dur":9}])"),
            "m 6\nm;deep 3\n");
}

TEST(ArraySplitter, AMissingBraceOrQuoteOrAStrayBracketCostsOneLine) {
  const std::string events = repeated(R"({"ph":"X","name":"f","ts":1,"dur":0,"args":{"a":[{},{}]}},)"
                                      "\n",
                                      50);
  for (const std::string mistake :
       {R"({"ph":"X","name":"g","ts":1,"dur":0,)", R"({"ph":"X","name":"g,"ts":1,"dur":0},)",
        R"({"ph":"X","name":"g","args":{"a":1},)", "],"}) {
    const std::string trace = "{\"traceEvents\":[\n" + events + mistake + '\n' + events +
                              R"({"ph":"X","name":"m","ts":0,"dur":5}],"x":{}})";
    const Outcome outcome = convert({trace, "chrome", {}, "top={format: csv}"});
    EXPECT_THAT(outcome.summary, AllOf(HasSubstr("skipped  1 line"), HasSubstr(":52: not valid JSON")))
        << mistake;
    EXPECT_THAT(outcome.output, HasSubstr(",100,")) << mistake;
    EXPECT_THAT(failure_of({.input = trace, .settings = {.strict = true}}), HasSubstr(":52: not valid JSON"));
  }
}

TEST(ArrayItems, MistakesFarIntoAnArrayKeepTheirPlaces) {
  const std::string events = repeated(R"({"ph":"X","name":"f","ts":1,"dur":0},)"
                                      "\n",
                                      20'000);
  const Outcome outcome = convert({"[\n" + events + "{oops},\n" + events +
                                       R"({"ph":"X"},)"
                                       "\n" +
                                       events + R"({"ph":"X","name":"m","ts":0,"dur":5}])",
                                   "chrome",
                                   {},
                                   "top={format: csv}"});
  EXPECT_THAT(outcome.summary, AllOf(HasSubstr("skipped  2 lines"), HasSubstr(":20002: not valid JSON"),
                                     HasSubstr(":40003: 'ts' must")));
  EXPECT_THAT(outcome.output, HasSubstr(",60000,"));
  EXPECT_THAT(
      failure_of({R"({"nodes": [], "timeDeltas": [)" + repeated("1,\n", 90'000) + "1, 2, x]}", "cpuprofile"}),
      HasSubstr(":90001:7: this is not valid JSON"));
}

}  // namespace
}  // namespace stackpipe::test
