#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

constexpr const char* shop =
    R"({"stack": ["m", "f", "f"], "count": 6, "thread": "a", "labels": {"service.name": "cart"}, "ts": 2}
{"stack": ["m", "f"], "count": 1, "thread": "b", "labels": {"service.name": "pay"}, "ts": 1}
{"stack": ["m"], "count": 3, "thread": "b", "labels": {"service.name": "pay"}, "ts": 3}
)";

std::string rendered(const std::string& options, const std::string& input = shop) {
  return fold(input, "samples", "template={" + options + "}");
}

TEST(TemplateWriter, HasARowForEachFunctionStackCallOrSample) {
  const std::string text = "output: text, separator: ' | ', ";
  EXPECT_EQ(rendered(text + "header: '{{whole}} {{unit}}: ', row: '{{rank}}. {{function}} {{self}} "
                            "{{total_share}}', footer: '.'"),
            "10 samples: 1. f 7 70.0% | 2. m 3 100%.");
  EXPECT_EQ(
      rendered(
          text +
          "each: stack, limit: 2, row: '{{#frames}}{{function}}{{^last}}>{{/last}}{{/frames}} {{self}}'"),
      "m>f>f 6 | m 3");
  EXPECT_EQ(rendered(text + "each: call, sort: total, row: '{{caller}} {{function}} {{total}}'"),
            "m f 7 | f f 6");
  EXPECT_EQ(rendered(text + "each: sample, header: '{{whole}}: ', row: '{{time}} {{thread}} {{stack}}'"),
            "10: 1 b m;f | 2 a m;f;f | 3 b m");
}

TEST(TemplateWriter, KeepsApartOnlyWhatTheRowShows) {
  EXPECT_EQ(
      rendered(
          "output: text, separator: ' | ', limit: 3, row: '{{label.service.name}} {{function}} {{self}}'"),
      "cart f 6 | pay m 3 | pay f 1");
}

TEST(TemplateWriter, KeepsNamesTextInEveryKindOfOutputAndTag) {
  const std::string input = R"({"stack": ["=<a&b>\"'\\\n{{self}}"]})";
  const std::map<std::string, std::string> expected{
      {"json", R"(=<a&b>\"'\\\n{{self}})"},       {"prometheus", R"(=<a&b>\"'\\\\x0a{{self}})"},
      {"dot", R"(=<a&amp;b>\"'\\\\x0a{{self}})"}, {"slack", R"(=&lt;a&amp;b&gt;\"'\\\\x0a{{self}})"},
      {"sql", R"(=<a&b>"''\\x0a{{self}})"},       {"csv", R"("'=<a&b>""'\\x0a{{self}}")"},
      {"shell", R"('=<a&b>"'\''\\x0a{{self}}')"}};
  for (const auto& [kind, text] : expected) {
    for (const char* tag : {"{{function}}", "{{{function}}}", "{{&function}}"})
      EXPECT_EQ(rendered(fmt::format("output: {}, row: '{}'", kind, tag), input), text) << kind;
  }
  EXPECT_THAT(rendered("output: html, row: '{{{function}}}'", input), StartsWith("=&lt;a&amp;b&gt;&quot;"));
}

TEST(TemplateWriter, RefusesAMistypedFieldOrSection) {
  EXPECT_THAT(failure_of({.input = shop, .to = "template={output: text, row: '{{funtion}}'}"}),
              AllOf(HasSubstr("no field 'funtion'"), HasSubstr("function")));
  EXPECT_THAT(failure_of({.input = shop, .to = "template={output: text, row: '{{#labels}}'}"}),
              HasSubstr("nclosed"));
}

TEST(TemplateWriter, IsNamedAndSharedAsAFormat) {
  const Folder folder;
  folder.write("in", shop);
  folder.write("names.format.yaml", "name: names\noutput: text\nrow: |\n  {{function}}\n");
  folder.write("base.yaml", "formats: [{name: names, output: text, row: \"{{function}}\\n\"}]\n");
  folder.write("own.yaml", "extends: base.yaml\nreaders: [auto: in]\nwriters: [names]\n");
  for (const char* command :
       {"stackpipe convert in --plugin names.format.yaml --to names", "stackpipe run own.yaml",
        "stackpipe check own.yaml --print > p.yaml && stackpipe run p.yaml"})
    EXPECT_EQ(folder.shell(command).out, "f\nm\n") << command;
}

}  // namespace
}  // namespace stackpipe::test
