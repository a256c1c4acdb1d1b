// Each quick path gives what the general one does.
#include "core/model/profile_tables.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(Shortcuts, ShortNumbersKeepTheRangeOfTheirType) {
  EXPECT_EQ(parse_integer<std::uint8_t>("255"), 255);
  EXPECT_EQ(parse_integer<std::int32_t>("-2147483648"), INT32_MIN);
  EXPECT_EQ(parse_integer<std::uint64_t>("18446744073709551615"), UINT64_MAX);
  for (const char* text : {"256", "-1", "", "+1", "1 ", "1x"})
    EXPECT_FALSE(parse_integer<std::uint8_t>(text)) << text;
  EXPECT_FALSE(parse_integer<std::int64_t>("9223372036854775808"));
  EXPECT_EQ(Value::from_billionths(parse_decimal("18446744073709551615").value_or(Decimal{}).billionths),
            Value::largest());
}

TEST(Shortcuts, TablesFindTheirItemsAfterTheIndexesAreDropped) {
  std::mt19937 random(3);
  const std::vector<Stack> stacks = random_stacks(random, 300);
  ProfileTables tables;
  const auto intern_all = [&] {
    std::vector<StackId> ids;
    for (const Stack& stack : stacks) {
      StackId id = StackId::empty;
      for (const std::string& name : stack) {
        const FrameText frame{.name = name, .line = tables.stacks.depth(id) % 2};
        id = tables.stacks.child(id, tables.symbols.intern(frame));
      }
      ids.push_back(id);
    }
    return std::tuple(ids, tables.stacks.size(), tables.symbols.frame_count());
  };
  const auto before = intern_all();
  tables.stacks.drop_index();
  tables.symbols.drop_index();
  EXPECT_EQ(intern_all(), before);
}

TEST(Shortcuts, ANameIsOneWhetherTheProfileOrTheWriterHadItFirst) {
  // The writer spells the first name as the second, which the filter makes only afterwards.
  std::string others;
  for (int i = 0; i < 1000; ++i) others += fmt::format(R"({{"stack": ["other{}"]}},)", i);
  EXPECT_THAT(convert({R"([{"stack": ["a;b"]},)" + others + R"({"stack": ["x"]}])",
                       "auto",
                       {"rename={match: x, to: 'a:b'}"}})
                  .output,
              StartsWith("a:b 2\n"));
}

TEST(Shortcuts, ThreadsOfOneNameMergeOnlyWhereNothingTellsThemApart) {
  const std::string input =
      "pool 1 1.000000: 1 cycles:\n\t1 f (/a)\n\npool 2 2.000000: 1 cycles:\n\t1 f (/a)\n\n";
  const Outcome merged = convert({input});
  EXPECT_EQ(merged.output, "pool;f 2\n");
  EXPECT_THAT(merged.summary, HasSubstr("2 threads"));
  EXPECT_EQ(fold(input, "auto", "folded={root: tid}"), "pool-?/1;f 1\npool-?/2;f 1\n");
  EXPECT_EQ(convert({input, "auto", {"select={tid: 2}"}}).output, "pool;f 1\n");
}

TEST(Shortcuts, PerfFramesAreKnownWithoutTheirAddresses) {
  const auto sample = [](const std::string& address, const std::string& rest) {
    return fmt::format("app 1 1.000000: 1 cycles:\n\t{:>16} {}\n\n", address, rest);
  };
  const std::string input = sample("401000", "f+0x1 (/a)") + sample("7f0000402000", "f+0x1 (/a)") +
                            sample("401000", "g ([unknown])") + sample("ffffffff81000000", "g ([unknown])") +
                            sample("401000", "h (/a)") + sample("401000 add", "h (/a)");
  EXPECT_EQ(fold(input, "auto", "folded={annotate: true}"),
            "app;add h 1\napp;f 2\napp;g 1\napp;g_[k] 1\napp;h 1\n");
}

TEST(Shortcuts, PlainTimesInATraceReadAsOtherSpellingsDo) {
  const auto trace = [](const std::string& exponent) {
    std::string events;
    for (const auto& [start, length] : std::map<std::string, std::string>{
             {"0", "100"}, {"1.5", "2.25"}, {"3.75", "0.001"}, {"10.125", "0"}, {"20.0625", "7"}})
      events += fmt::format(R"({{"ph":"X","name":"f{0}","tid":1,"ts":{0}{2},"dur":{1}{2}}},)", start, length,
                            exponent);
    return '[' + events + "{}]";
  };
  EXPECT_EQ(fold(trace("")), "f0 90.749\nf0;f1.5 2.25\nf0;f20.0625 7\nf0;f3.75 0.001\n");
  EXPECT_EQ(fold(trace(""), "auto", "chrome"), fold(trace("e0"), "auto", "chrome"));
  EXPECT_EQ(fold(R"([{"name":"","name":"a","ph":"X","ts":null,"ts":2,"dur":3}])"), "[unknown] 3\n");
}

TEST(Shortcuts, StretchesWithoutLengthAreCountedEvenIfNotKept) {
  const std::string log = "a 1 b\nb 1 b\nb 5 e\nb 5 b\nb 7 e\na 7 e\n";
  EXPECT_EQ(convert({log}).report.totals[0].value, Value::whole(5));
  EXPECT_EQ(fold(log, "auto", "folded={metric: samples}"), "a 3\na;b 2\n");
}

TEST(Shortcuts, AWriterBesideAnOrderedOneWritesWhatItDoesAlone) {
  std::mt19937 random(5);
  const Folder folder;
  folder.write("in", random_perf(random, 3000));
  ASSERT_EQ(
      folder.shell("stackpipe convert in -o both.folded -o both.html && stackpipe convert in -o alone.folded")
          .status,
      0);
  EXPECT_THAT(folder.read("alone.folded"), Not(IsEmpty()));
  EXPECT_EQ(folder.read("both.folded"), folder.read("alone.folded"));
}

}  // namespace
}  // namespace stackpipe::test
