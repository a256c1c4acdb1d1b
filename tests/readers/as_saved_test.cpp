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

TEST_P(AsSaved, WhatCannotBeSeenChangesNothingOrIsNamed) {
  const std::string mark(byte_order_mark);
  for (const auto& [saved, cause] :
       {std::pair(replaced(clean, "\n", "\n" + mark), "byte order mark"),
        std::pair(replaced(clean, " ", "\xC2\xA0"), "no-break space"),
        std::pair("\x1B[1m" + replaced(clean, "\n", "\x1B[0m\n"), "colour code")}) {
    const std::string failure = failure_of({saved});
    if (failure == "no failure" && fold(saved) == expected) continue;
    EXPECT_THAT(failure == "no failure" ? convert({saved}).summary : failure, HasSubstr(cause));
  }
}

INSTANTIATE_TEST_SUITE_P(Readers, AsSaved, testing::ValuesIn(text_readers()),
                         [](const auto& info) { return info.param; });

TEST_P(AsSaved, ATitleChangesNothingOrIsNamed) {
  const std::string saved = "Profile of checkout, run 3\n" + clean;
  const std::string failure = failure_of({saved});
  if (failure != "no failure") {
    EXPECT_THAT(failure, HasSubstr("other text stands above it"));
  } else if (fold(saved) != expected) {
    EXPECT_THAT(convert({saved}).summary, HasSubstr("if it is a title"));
  }
}

TEST(Spellings, OfNumbersAndBlanks) {
  EXPECT_EQ(
      fold(
          R"({"nodes":[{"id":1.0,"callFrame":{"functionName":"f"}}],"endTime":5,"samples":[1e0],"timeDeltas":[1]})"),
      "f 4\n");
  EXPECT_EQ(fold("a 18446744073709551615\n"), "a 18446744073709551615\n");
  EXPECT_EQ(fold("```\na;b 1\na;c 2\n```\n"), "a;b 1\na;c 2\n");
  EXPECT_EQ(fold(replaced(registry().readers().find("dtrace")->sample, "\n", "\n\n")),
            "main 3\nmain;parse 12\n");
  EXPECT_THAT(convert({"a;f(int,\tint) 1\n"}).summary, HasSubstr("hold a tab"));
}

TEST(Joined, FilesHaveABomAtEachSeam) {
  const std::string mark(byte_order_mark);
  EXPECT_EQ(fold(repeated(mark + "stack,count\na;b,2\n", 2)), "a;b 4\n");
  EXPECT_EQ(convert({repeated(mark + "app 7 1.000000: 1 cycles:\n\t1 f (/a)\n\n", 2)}).report.threads(), 1);
}

}  // namespace
}  // namespace stackpipe::test
