#include "pipeline/pipeline.hpp"

#include "library/tools/texts.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string ends = "readers: [folded]\nwriters: [folded]\n";

Pipeline parse(const std::string& yaml, const Overrides& overrides = {}) {
  return parse_pipeline(yaml, "p.yaml", overrides, registry());
}

template <typename Action>
std::string complaint_of(Action action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no complaint";
}

std::string complaint(const std::string& yaml, const Overrides& overrides = {}) {
  return complaint_of([&] { parse(yaml, overrides); });
}

TEST(Pipeline, TakesEveryFormOfEntry) {
  const Pipeline pipeline = parse(R"(
version: 1
readers:
  - collapsed: [a, b]
filters:
  - smooth
  - min_count: 010
  - smooth: {window: 3, replace: yes}
writers:
  - chrome:
      path: t.json
      filters: [min_samples]
)");
  EXPECT_EQ(pipeline.readers[0].type->about.name, "folded");
  EXPECT_THAT(pipeline.readers[0].options.list("path"), ElementsAre("a", "b"));
  EXPECT_EQ(pipeline.readers[0].options.number("max_skipped"), 0.05);
  EXPECT_EQ(pipeline.filters[0].options.integer("window"), 1);
  EXPECT_EQ(pipeline.filters[1].options.integer("count"), 10);
  EXPECT_TRUE(pipeline.filters[2].options.flag("replace"));
  EXPECT_EQ(pipeline.writers[0].filters[0].type->about.name, "min_samples");
}

TEST(Pipeline, MergesAnchors) {
  const Pipeline pipeline =
      parse(ends + "filters:\n- smooth: &s {window: 4, replace: on}\n- smooth: {<<: *s, window: 5}\n");
  EXPECT_EQ(pipeline.filters[1].options.integer("window"), 5);
  EXPECT_TRUE(pipeline.filters[1].options.flag("replace"));
}

TEST(Pipeline, ErrorsGivePlaceCauseAndNearestName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"filters:\n  - smooth: {windw: 2}",
       "p.yaml:4:14: smooth has no option 'windw'; did you mean 'window'?"},
      {"filters: [smoth]", "p.yaml:3:11: unknown filter 'smoth'; did you mean 'smooth'?"},
      {"filters: [chrome]", "p.yaml:3:11: unknown filter 'chrome'; it is a writer"},
      {"filters:\n- min_count:3", "p.yaml:4:3: unknown filter 'min_count:3'; put a space after the colon"},
      {"filter: []", "p.yaml:3:1: unknown key 'filter'; did you mean 'filters'?"},
      {"filters: smooth", "p.yaml:3:10: filters is a list"},
      {"readers: [perf]", "p.yaml:3:1: duplicate key 'readers', first given at p.yaml:1:1"},
      {"filters: [min_count: -1]", "p.yaml:3:22: count must be a whole number from 1 up, not '-1'"},
      {"filters: [min_count: 2.5]", "p.yaml:3:22: count must be a whole number"},
      {"filters: [min_count: 1e30]", "p.yaml:3:22: count must be a whole number"},
      {"filters: [min_count: {count: }]",
       "p.yaml:3:23: count must be a whole number from 1 up, and has no value"},
      {"filters: [min_samples: {by: functon}]",
       "p.yaml:3:29: by must be function or position, not 'functon'; did"},
      {"filters:\n- smooth:\n  window: 2", "p.yaml:5:3: 'window' stands beside 'smooth'; indent it further"},
      {"version: 2", "p.yaml:3:10: this stackpipe reads pipelines of version 1, not '2'"},
      {"---\nfilters: []", "p.yaml:4:1: a second YAML document"},
      {"filters: &a [*a]", "p.yaml:3:14: an alias stands inside what it refers to"},
  };
  for (const auto& [yaml, message] : cases) EXPECT_THAT(complaint(ends + yaml), StartsWith(message));
}

TEST(Pipeline, SyntaxErrorsNameTheUsualCauses) {
  EXPECT_THAT(complaint("readers:\n\t- perf\n"), HasSubstr("not tabs"));
  EXPECT_THAT(complaint("readers:\n  - perf: -\n"), HasSubstr("in quotes"));
  EXPECT_THAT(complaint("readers: [perf]\nwriters:\n  - folded: \"out\n"), HasSubstr("never closed"));
  EXPECT_THAT(complaint(","), HasSubstr("not valid YAML"));
  EXPECT_THAT(complaint(""), HasSubstr("a pipeline is a map"));
  EXPECT_THAT(complaint("readers: [perf]"), HasSubstr("at least one entry under writers"));
}

TEST(Pipeline, RefusesWhatWouldExhaustMemory) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    bomb += fmt::format("a{0}: &a{0} [{1}x]\n", i, repeated(fmt::format("*a{}, ", i - 1), 10));
  EXPECT_THAT(complaint(bomb), HasSubstr("limit of 16 MiB"));
  EXPECT_THAT(complaint(repeated("[", 10'000)), HasSubstr("limit of 32 levels"));
}

TEST(Pipeline, OverridesReachAnyOption) {
  const Pipeline pipeline =
      parse("readers: [perf: old]\nwriters: [flamegraph: {filters: [smooth]}, folded: x]",
            {.inputs = {"a", "b"},
             .settings = {"writers.0.title=[a: b] #1.0", "writers.0.filters.0.window=7",
                          "writers.1.folded.root=tid", "filters=[min_count: 4]"}});
  EXPECT_THAT(pipeline.readers[0].options.list("path"), ElementsAre("a", "b"));
  EXPECT_EQ(pipeline.writers[0].options.text("title"), "[a: b] #1.0");
  EXPECT_EQ(pipeline.writers[0].filters[0].options.integer("window"), 7);
  EXPECT_EQ(pipeline.writers[1].options.text("root"), "tid");
  EXPECT_EQ(pipeline.writers[1].options.text("path"), "x");
  EXPECT_EQ(pipeline.filters[0].options.integer("count"), 4);
}

TEST(Pipeline, BadOverridesNameThemselves) {
  EXPECT_THAT(complaint(ends, {.settings = {"writers.3.root=x"}}),
              StartsWith("--set writers.3.root=x: writers has no entry '3'"));
  EXPECT_THAT(complaint(ends, {.settings = {"writers.0.rot=x"}}), HasSubstr("did you mean 'root'?"));
  EXPECT_THAT(complaint(ends, {.settings = {"title"}}), HasSubstr("PATH=VALUE"));
}

TEST(Conversion, PicksWritersByEnding) {
  const Pipeline pipeline = conversion_pipeline(
      {.to = "chrome={events: begin-end}", .outputs = {"a.SVG", "b.json.gz", "c.jsonl", "d"}}, {},
      registry());
  std::vector<std::string> names;
  for (const WriterStep& writer : pipeline.writers) names.push_back(writer.type->about.name);
  EXPECT_THAT(names, ElementsAre("flamegraph", "chrome", "samples", "chrome"));
  EXPECT_EQ(pipeline.writers[1].options.text("events"), "begin-end");
  EXPECT_THAT(complaint_of([] { conversion_pipeline({.outputs = {"a.png"}}, {}, registry()); }),
              StartsWith("-o a.png: the ending names no format"));
}

TEST(Components, EveryExampleIsValidAndEveryOptionExplained) {
  const auto check = [](const std::string& section, const About& about) {
    const std::string other = section == "filters"   ? ends
                              : section == "readers" ? "writers: [folded]\n"
                                                     : "readers: [folded]\n";
    EXPECT_EQ(complaint(other + section + ":\n  - " + about.example), "no complaint");
    for (const OptionSpec& option : about.options) {
      EXPECT_THAT(explain_component(registry(), about.name), HasSubstr("  " + option.name + ": "));
      EXPECT_THAT(option.help, testing::EndsWith("."));
    }
  };
  for (const ReaderType& type : registry().readers()) check("readers", type.about);
  for (const FilterType& type : registry().filters()) check("filters", type.about);
  for (const WriterType& type : registry().writers()) check("writers", type.about);
}

TEST(Components, NamesCannotClash) {
  Registry own;
  own.add(FilterType{.about = {.name = "one", .aliases = {"uno"}}});
  EXPECT_THAT(complaint_of([&] { own.add(FilterType{.about = {.name = "uno"}}); }),
              HasSubstr("the name 'uno' is taken"));
}

}  // namespace
}  // namespace stackpipe::test
