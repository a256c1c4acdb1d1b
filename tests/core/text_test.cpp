#include "core/text/byte_search.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/json/parser.hpp"
#include "readers/shared/clock_time.hpp"
#include "tests/support/support.hpp"
#include "writers/shared/markup.hpp"

namespace stackpipe::test {
namespace {

std::string reformatted(std::string_view text) {
  const auto number = parse_decimal(text);
  return number ? format_decimal(number->billionths, 9) + (number->rounded ? " rounded" : "") : "invalid";
}

TEST(Decimal, IsExact) {
  EXPECT_EQ(reformatted("18446744073709551615"), "18446744073709551615");
  EXPECT_EQ(reformatted("9007199254740993.000000001"), "9007199254740993.000000001");
  EXPECT_EQ(reformatted("+.50"), "0.5");
  EXPECT_EQ(reformatted("-12."), "-12");
  EXPECT_EQ(reformatted("1.5e+06"), "1500000");
  EXPECT_EQ(reformatted("25E-3"), "0.025");
  EXPECT_EQ(reformatted("0.1234567895"), "0.12345679 rounded");
  EXPECT_EQ(reformatted("1e-20"), "0 rounded");
  EXPECT_EQ(reformatted("1e999"), "1000000000000000000000");
}

TEST(Decimal, RefusesOtherSpellings) {
  for (const char* text : {"", ".", "-", "1,5", "0x10", "nan", "inf", "1e", "1 2", "+-1", "1.2.3"}) {
    EXPECT_EQ(reformatted(text), "invalid") << text;
  }
}

TEST(Units, ParseAndFormat) {
  EXPECT_EQ(parse_duration("50ms"), 50'000'000);
  EXPECT_EQ(parse_duration("1.5 µs"), 1500);
  EXPECT_EQ(parse_duration("2mins"), 120 * billion);
  for (const char* text : {"5", "-1s", "ms", "3 parsecs", "1e30h"})
    EXPECT_FALSE(parse_duration(text)) << text;
  EXPECT_EQ(format_duration(326'653'304), "326.7 ms");
  EXPECT_EQ(format_size(3'567'383), "3.4 MiB");
  EXPECT_EQ(group_thousands("-1234567.8912"), "-1,234,567.8912");
  EXPECT_EQ(format_share(0.00051), "0.051%");
  EXPECT_EQ(format_share(1e-9), "<0.001%");
}

TEST(Escape, KeepsTextText) {
  const std::string right_to_left{'\xe2', '\x80', '\xae'};
  EXPECT_EQ(printable("größe\x1b[0m\xe9" + right_to_left), R"(größe\x1b[0m\xe9\xe2\x80\xae)");
  EXPECT_EQ(xml_text("<a href=\"x\">&]]>\x01"), R"(&lt;a href=&quot;x&quot;&gt;&amp;]]&gt;\x01)");
  EXPECT_EQ(json_string("\"\\\n\xff"), R"("\"\\\n\\xff")");
}

TEST(Escape, AnyBytesSurviveLosslessJson) {
  std::mt19937 random(1);
  JsonParser parser;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = round % 2 == 0 ? "\xF4\x8F\xBF\xA9" : "";
    while (random() % 12 != 0) bytes += static_cast<char>(random());
    const JsonValue* const parsed = parser.parse(lossless_json_string(bytes));
    ASSERT_NE(parsed, nullptr);
    ASSERT_EQ(restore_bytes(parsed->text), bytes);
  }
}

TEST(Suggest, NamesTheNearestOrAll) {
  EXPECT_EQ(suggest("windw", {"replace", "window"}), "did you mean 'window'?");
  EXPECT_EQ(suggest("flame", {"folded", "flamegraph"}), "did you mean 'flamegraph'?");
  EXPECT_EQ(suggest("zzzzzzz", {"a", "b", "c"}), "choose from a, b or c");
}

TEST(Json, ParsesDeepNestingWithoutRecursion) {
  JsonParser parser;
  const JsonValue* const deep = parser.parse(repeated("[", 200'000) + repeated("]", 200'000));
  ASSERT_NE(deep, nullptr);
  EXPECT_EQ(deep->extent, 200'000);
  EXPECT_EQ(parser.parse(std::string("{}\0junk", 7)), nullptr);
}

TEST(ByteSearch, EveryVersionFindsTheSame) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    std::string text(random() % 10'000, 'x');
    const std::size_t sparseness = 1 + random() % 100;
    std::vector<std::uint32_t> expected;
    for (std::uint32_t at = 0; at < text.size(); ++at) {
      if (random() % sparseness != 0) continue;
      text[at] = '\n';
      expected.push_back(at);
    }
    for (const ByteSearch search : byte_searches()) {
      std::vector<std::uint32_t> offsets;
      offsets.resize(search(text, '\n', offsets));
      ASSERT_EQ(offsets, expected);
    }
  }
}

TEST(FingerprintCache, ForgetsWhenFullAndIsNeverWrong) {
  FingerprintCache<int> cache;
  for (int i = 0; i < 300'000; ++i)
    ASSERT_EQ(cache.get(Fingerprint::of(std::to_string(i)), [&] { return i; }), i);
  EXPECT_EQ(cache.find(Fingerprint::of("0")), nullptr);
  ASSERT_NE(cache.find(Fingerprint::of("299999")), nullptr);
  EXPECT_EQ(*cache.find(Fingerprint::of("299999")), 299'999);
}

TEST(ClockTimes, HaveEachPartWithinItsRange) {
  for (const char* wrong :
       {"24:59:60+99:99", "12:00:00+24:00", "12:00:00+01:60", "25:00:00Z", "12:30:60", "2026-01-31T24:00:01"})
    EXPECT_EQ(read_clock_time(wrong), std::nullopt) << wrong;
  EXPECT_EQ(read_clock_time("100:00:00"), 100 * one_hour);
  EXPECT_EQ(read_clock_time("05:29:60+05:30"), 0);
  EXPECT_EQ(read_clock_time("1970-01-01T24:00:00"), 24 * one_hour);
}

}  // namespace
}  // namespace stackpipe::test
