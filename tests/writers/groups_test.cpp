// top --by
#include "tests/support/support.hpp"
#include "writers/shared/grouping.hpp"

namespace stackpipe::test {
namespace {

/// Profiles of about 2,000 samples for each value. `slow` says in which of them `zip` does three times the
/// work.
std::string fleet(const std::string& prefix, int values, const std::function<bool(int)>& is_slow,
                  unsigned seed = 3) {
  std::mt19937 dice(seed);
  std::string text;
  for (int value = 0; value < values; ++value) {
    for (const std::string name : {"zip", "parse", "sort", "hash", "send"}) {
      const int count = std::poisson_distribution<int>(name == "zip" && is_slow(value) ? 1200 : 400)(dice);
      text += fmt::format(R"({{"stack": ["main", "{}"], "count": {}, "labels": {{"key": "{}{}"}}}})"
                          "\n",
                          name, count, prefix, value);
    }
  }
  return text;
}

std::string by_key(const std::string& input, const std::string& more = "") {
  return fold(input, "samples", "top={by: key, width: 200, " + more + "}");
}

TEST(NaturalOrder, GoesByNumbers) {
  const std::vector<std::string> sorted{"",    "1.9", "1.10", "1.10.1", "2026-02-03", "2026-11-01",
                                        "a01", "a1",  "a2",   "a10",    "b"};
  for (std::size_t a = 0; a < sorted.size(); ++a) {
    for (std::size_t b = 0; b < sorted.size(); ++b)
      EXPECT_EQ(is_naturally_before(sorted[a], sorted[b]), a < b) << a << ' ' << b;
  }
}

TEST(TopBy, GivesEachValueAColumnInEveryFormat) {
  const std::string input = R"({"stack": ["m", "f", "f"], "count": 6, "labels": {"key": "1.10"}}
{"stack": ["m", "f"], "count": 1, "labels": {"key": "=1,9"}}
{"stack": ["m"], "count": 3, "labels": {"key": "=1,9"}}
{"stack": ["m"], "count": 2}
)";
  EXPECT_THAT(
      by_key(input, "format: json"),
      HasSubstr(
          R"("by": {"1.10": {"self": 6, "total": 6}, "=1,9": {"self": 1, "total": 1}, "[no key]": {"self": 0, "total": 0}})"));
  EXPECT_THAT(by_key(input, "format: csv"),
              AllOf(HasSubstr(R"("self 1.10","total 1.10","self =1,9")"), HasSubstr(",6,6,1,1,0,0\n")));
  EXPECT_THAT(by_key(input, "format: markdown, shares: true"),
              HasSubstr("| 58.3% | 100% | 25.0% | 0% | f |"));
  EXPECT_THAT(by_key(input, "sort: total"), HasSubstr(" 12     6     4         2  m\n"));
  EXPECT_THAT(failure_of({input, "samples", {}, "top={by: host}"}),
              HasSubstr("no sample has the label 'host'"));
  EXPECT_THAT(
      convert({.input = "m;a 1\n", .to = "top={by: input, format: csv}", .more_inputs = {"m;a 2\n"}}).output,
      AllOf(HasSubstr("self in1"), HasSubstr(",1,1,2,2\n")));
}

TEST(TopBy, NamesTheHostThatIsUnlikeTheOthers) {
  EXPECT_THAT(by_key(fleet("web-", 300, [](int host) { return host == 170; })),
              AllOf(HasSubstr("The key 'web-170' is least like the others: 'zip' takes"),
                    HasSubstr("web-169  web-170  web-171"), HasSubstr("12 of 300 values")));
}

TEST(TopBy, NamesTheVersionInWhichAChangeBegan) {
  EXPECT_THAT(by_key(fleet("1.", 14, [](int version) { return version >= 9; })),
              HasSubstr("From key '1.9' on, 'zip' takes"));
}

TEST(TopBy, FindsNothingInNoise) {
  for (unsigned seed = 0; seed < 20; ++seed)
    EXPECT_THAT(by_key(fleet(
                    "h", 2 + 5 * static_cast<int>(seed), [](int) { return false; }, seed)),
                HasSubstr("No key has a function"));
}

}  // namespace
}  // namespace stackpipe::test
