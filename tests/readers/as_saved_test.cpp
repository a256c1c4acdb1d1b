// Every reader of text, on its own sample as people really save files. The conformance tests cover CRLF and a
// BOM.
#include "core/text/escape.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::vector<std::string> text_readers() {
  std::vector<std::string> names;
  for (const ReaderType& type : registry().readers()) {
    if (type.sniff && !contains(type.sample, std::string(1, '\0'))) names.push_back(type.about.name);
  }
  return names;
}

/// The error, or else the summary.
std::string all_that_is_said(const std::string& input) {
  const std::string failure = failure_of({input});
  return failure == "no failure" ? convert({input}).summary : failure;
}

class AsSaved : public testing::TestWithParam<std::string> {
 protected:
  const std::string clean = registry().readers().find(GetParam())->sample;
  const std::string expected = fold(clean);
};

TEST_P(AsSaved, OtherEncodingsAndLineEndsGiveTheSame) {
  std::string wide = "\xFF\xFE";
  for (const char c : replaced(clean, "\n", "\r\n")) wide += {c, '\0'};
  for (const std::string& saved :
       {wide, replaced(clean, "\n", "\r"), replaced(clean, "\n", " \t\n"), "\n\n" + clean + "\n\n"})
    EXPECT_EQ(fold(saved), expected) << printable(saved);
}

TEST_P(AsSaved, ByteOrderMarksAndColourCodesChangeNothing) {
  EXPECT_EQ(fold(replaced(clean, "\n", "\n\uFEFF")), expected);
  EXPECT_EQ(fold("\x1B[1m" + replaced(clean, "\n", "\x1B[0m\n")), expected);
}

TEST_P(AsSaved, OtherInvisibleCharactersAreNamed) {
  EXPECT_THAT(all_that_is_said(replaced(replaced(clean, " ", "\xC2\xA0"), "main", "ma\xC2\xA0in")),
              testing::AnyOf(HasSubstr("no-break space"), HasSubstr("as the weight")));
}

INSTANTIATE_TEST_SUITE_P(Readers, AsSaved, testing::ValuesIn(text_readers()),
                         [](const auto& info) { return info.param; });

TEST_P(AsSaved, ATitleIsNamedOrChangesNothing) {
  const std::string saved = "Profile of checkout, run 3\n" + clean;
  const std::map<std::string, std::string> named{{"folded", "may be a title"},
                                                 {"cpuprofile", "other text stands above it"},
                                                 {"speedscope", "other text stands above it"},
                                                 {"chrome", "other text stands above it"},
                                                 {"heapprofile", "other text stands above it"},
                                                 {"firefox", "other text stands above it"},
                                                 {"dhat", "other text stands above it"},
                                                 {"pyinstrument", "other text stands above it"},
                                                 {"stackprof", "other text stands above it"},
                                                 {"otlp", "other text stands above it"},
                                                 {"safari", "other text stands above it"}};
  if (named.contains(GetParam())) {
    EXPECT_THAT(all_that_is_said(saved), HasSubstr(named.at(GetParam())));
  } else {
    EXPECT_EQ(fold(saved), expected);
  }
}

TEST(Spellings, OfNumbersAndBlanks) {
  EXPECT_EQ(
      fold(
          R"({"nodes":[{"id":1.0,"callFrame":{"functionName":"f"}}],"endTime":5,"samples":[1e0],"timeDeltas":[1]})"),
      "f 4\n");
  EXPECT_EQ(fold("m;a 18446744073709551615\n"), "m;a 18446744073709551615\n");
  EXPECT_EQ(fold("```\na;b 1\na;c 2\n```\n"), "a;b 1\na;c 2\n");
  EXPECT_EQ(fold(replaced(registry().readers().find("dtrace")->sample, "\n", "\n\n")),
            "main 3\nmain;parse 12\n");
  EXPECT_EQ(fold("a;f(int,\xC2\xA0int) 1\na;f(int, int) 2\n"), "a;f(int, int) 3\n");
}

TEST(Joined, FilesHaveABomAtEachSeam) {
  const std::string mark = "\uFEFF";
  EXPECT_EQ(fold(repeated(mark + "stack,count\na;b,2\n", 2)), "a;b 4\n");
  EXPECT_EQ(convert({repeated(mark + "app 7 1.000000: 1 cycles:\n\t1 f (/a)\n\n", 2)}).report.threads(), 1);
}

}  // namespace
}  // namespace stackpipe::test
