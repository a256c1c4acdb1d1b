
#include "readers/json/parser.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string to_json(const JsonValue& value) {
  const bool is_object = value.kind == JsonValue::Kind::object;
  if (value.kind == JsonValue::Kind::string) return fmt::format("\"{}\"", value.text);
  if (!is_object && value.kind != JsonValue::Kind::array) return std::string(value.text);
  std::string items;
  for (const JsonValue& item : value) {
    items +=
        (items.empty() ? "" : ", ") + (is_object ? fmt::format("\"{}\": ", item.key) : "") + to_json(item);
  }
  return is_object ? '{' + items + '}' : '[' + items + ']';
}

const JsonValue& item(const JsonValue& list, int index) {
  auto at = list.begin();
  for (; index > 0; --index) ++at;
  return *at;
}

TEST(Timeline, MatchesTheVectors) {
  JsonParser parser;
  int vectors = 0;
  for (const JsonValue& vector : *parser.parse(data("cases/spans.json"))) {
    Job job{.from =
                vector.find("reader") != nullptr ? "samples=" + to_json(*vector.find("reader")) : "samples"};
    for (const JsonValue& sample : *vector.find("samples")) {
      job.input +=
          fmt::format("{{\"ts\": {}, \"stack\": {}}}\n", item(sample, 0).text, to_json(item(sample, 1)));
    }
    for (const JsonValue& filter : *vector.find("filters")) {
      job.filters.push_back(fmt::format("{}={}", item(filter, 0).text, to_json(item(filter, 1))));
    }
    std::string expected;
    for (const JsonValue& event : *vector.find("events")) {
      expected +=
          fmt::format("{}{}{}@{}", expected.empty() ? "" : " ", item(event, 0).text == "B" ? '+' : '-',
                      item(event, 2).text, format_decimal(parse_decimal(item(event, 1).text)->billionths, 9));
    }
    EXPECT_EQ(spans(job), expected) << vector.find("name")->text;
    ++vectors;
  }
  EXPECT_GT(vectors, 20);
}

TEST(Timeline, MaxGapDecidesWhatIsIdle) {
  const std::string input =
      R"([{"ts": 0, "stack": ["a"]}, {"ts": 2.5, "stack": ["a"]}, {"ts": 6, "stack": ["a"]}])";
  EXPECT_EQ(spans({input, "samples={frequency: 1}"}), "+a@0 -a@3.5 +a@6 -a@7");
  EXPECT_EQ(spans({input, "samples={frequency: 1, max_gap: none}"}), "+a@0 -a@7");
  EXPECT_EQ(spans({input, "samples={frequency: 1, max_gap: 4}"}), "+a@0 -a@7");
  EXPECT_EQ(spans({input, "samples={frequency: 1, max_gap: 2s}"}), "+a@0 -a@1 +a@2.5 -a@3.5 +a@6 -a@7");
}

TEST(Timeline, ARunLastsAllItsSamples) {
  EXPECT_EQ(spans({R"([{"ts": 0, "count": 5, "stack": ["a"]}, {"ts": 5, "stack": ["a"]}])",
                   "samples={frequency: 1}"}),
            "+a@0 -a@6");
  EXPECT_EQ(spans({"a;b 2\na 0.5\n"}), "+a@0 +b@0 -b@0.002 -a@0.0025");
  EXPECT_EQ(spans({"a;b 2\na 3\n", "folded={unit: s}"}), "+a@0 +b@0 -b@2 -a@5");
}

TEST(Timeline, AFunctionIsOneFrameOnAnyOfItsLines) {
  EXPECT_EQ(
      spans(
          {R"([{"ts": 1, "stack": [{"name": "f", "line": 1}, "g"]}, {"ts": 2, "stack": [{"name": "f", "line": 2}, "g"]}])"}),
      "+f@1 +g@1 -g@2 -f@2");
}

TEST(Timeline, CountsTooLargeForTimeFailOnlyThere) {
  const std::string huge = "a;b 9007199254740993\n";
  EXPECT_THAT(failure_of({.input = huge, .to = "chrome"}), HasSubstr("too large for a timeline"));
  EXPECT_EQ(fold(huge), huge);
}

TEST(Timeline, InputWithoutOrderIsMergedByName) {
  const std::string input =
      "Type: cpu\n-----------+---\n  2s   z\n       m\n-----------+---\n  1s   a\n       "
      "m\n-----------+---\n";
  EXPECT_EQ(spans({input}), "+m@0 +a@0 -a@1 +z@1 -z@3 -m@3");
  EXPECT_THAT(convert({.input = input, .to = "chrome"}).summary, HasSubstr("merged stacks"));
}

TEST(Property, SpansNestOnEveryThread) {
  std::mt19937 random(6);
  for (int round = 0; round < 20; ++round) {
    Job job{.input = random_perf(random, 200), .to = "chrome={events: begin-end}"};
    if (round % 2 == 1) job.filters = {"smooth={window: 2, replace: true}", "min_count"};
    std::map<std::string, Stack> open;
    std::map<std::string, double> now;
    for (const Event& event : parse_trace(convert(job).output)) {
      if (event.phase == "M") continue;
      ASSERT_GE(std::stod(event.ts), std::exchange(now[event.track], std::stod(event.ts)));
      Stack& stack = open[event.track];
      if (event.phase == "B") {
        stack.push_back(event.name);
      } else {
        ASSERT_THAT(stack, Not(IsEmpty()));
        ASSERT_EQ(stack.back(), event.name);
        stack.pop_back();
      }
    }
    ASSERT_EQ(open.size(), 3);
    for (const auto& [track, stack] : open) ASSERT_THAT(stack, IsEmpty());
  }
}

}  // namespace
}  // namespace stackpipe::test
