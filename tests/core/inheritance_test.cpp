#include <fmt/core.h>

#include "pipeline/pipeline.hpp"
#include "pipeline/printing.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Inheritance : public testing::Test, protected Folder {
 protected:
  Inheritance() {
    shell("mkdir shared");
    write("shared/base.yaml",
          "vars: {n: 2, title: 'at ${n}'}\nreaders: [perf: a.perf]\nfilters: [min_count: {id: calm, count: "
          "'${n}'}]\n"
          "writers:\n- flamegraph: {id: svg, title: '${title}', filters: [{id: mend, smooth: 3}]}\n");
  }

  /// The resolved pipeline on one line, or the complaint.
  [[nodiscard]] std::string resolved(const std::string& yaml, const Overrides& overrides = {}) const {
    write("p.yaml", yaml);
    try {
      std::string text = print_pipeline(load_pipeline(path("p.yaml"), overrides, registry()));
      while (contains(text, "\n ")) text = replaced(text, "\n ", "\n");
      return replaced(replaced(text, "\n", " "), path(), "HERE/");
    } catch (const UsageError& error) {
      return replaced(error.what(), path(), "");
    }
  }

  [[nodiscard]] std::string title(const std::string& value, const Overrides& overrides = {}) const {
    write("p.yaml", "extends: shared/base.yaml\nchange:\n  svg:\n    title: " + value + '\n');
    return load_pipeline(path("p.yaml"), overrides, registry()).writers[0].options.text("title");
  }

  const std::string base = "extends: shared/base.yaml\n";
};

std::string hash(const std::string& yaml) {
  return hash_of(parse_pipeline(yaml, "p", {}, registry()), registry());
}

TEST_F(Inheritance, FiltersFollowAndTheRestReplaces) {
  EXPECT_EQ(resolved(base + "filters: [max_depth: 4]\nwriters: [folded]"),
            "version: 1 readers: - perf: {path: a.perf} filters: - min_count: {id: calm, count: 2} - "
            "max_depth: {depth: 4} writers: - folded ");
}

TEST_F(Inheritance, ChangesEntriesByTheirIds) {
  EXPECT_THAT(resolved(base + "change: {calm: off, mend: {window: , replace: on}}"),
              AllOf(Not(HasSubstr("min_count")), HasSubstr("smooth: {id: mend, replace: true}")));
  EXPECT_THAT(resolved(base + "change: {calm: off}",
                       {.settings = {"calm.enabled=yes", "filters.calm.count=7", "svg.filters.0.window=5"}}),
              AllOf(HasSubstr("count: 7"), HasSubstr("window: 5")));
  EXPECT_THAT(resolved(base + "change: {clam: off}"),
              StartsWith("p.yaml:2:10: no entry has the id 'clam'; did you mean 'calm'?"));
  EXPECT_THAT(resolved(base + "filters: [smooth: {id: calm}]"),
              HasSubstr("is taken, at shared/base.yaml:3:27"));
}

TEST_F(Inheritance, PutsAFilterBeforeAnInheritedOne) {
  EXPECT_THAT(resolved(base + "filters: [hide: {match: a, before: calm}, hide: b]"),
              testing::ContainsRegex("match: a. - min_count.*match: b"));
}

TEST_F(Inheritance, WarnsOfAMisspeltVariable) {
  write("p.yaml", base + "vars: {titel: x, spare: y}");
  EXPECT_THAT(load_pipeline(path("p.yaml"), {}, registry()).warnings,
              ElementsAre(HasSubstr("'titel'; did you mean 'title'?")));
}

TEST_F(Inheritance, AppliesASharedParentOnce) {
  write("shared/left.yaml", "extends: base.yaml\nfilters: [hide: l]");
  write("shared/right.yaml", "extends: [./base.yaml, go]\nfilters: [hide: r]");
  EXPECT_THAT(
      resolved("extends: [shared/left.yaml, shared/right.yaml]"),
      testing::MatchesRegex(
          ".*filters: - min_count[^-]*- hide: .match: l. - rename.*match: r. writers: - flamegraph.*"));
}

TEST_F(Inheritance, GoesToAnyDepthAndReportsCycles) {
  for (int i = 0; i < 200; ++i) write(fmt::format("{}.yaml", i), fmt::format("extends: {}.yaml", i + 1));
  write("200.yaml", base);
  EXPECT_THAT(resolved("extends: 0.yaml"), HasSubstr("min_count"));
  write("200.yaml", "extends: ./199.yaml");
  EXPECT_THAT(resolved("extends: 0.yaml"),
              StartsWith("200.yaml:1:10: extends goes in a cycle: 199.yaml -> 200.yaml -> 199.yaml"));
  EXPECT_THAT(resolved("extends: pyton"), HasSubstr("did you mean 'python'?"));
}

TEST_F(Inheritance, TellsAllMistakesInTheFilesThatHoldThem) {
  EXPECT_EQ(resolved(base + "vars: {n: many}\nfilters: [smoth, hide: '${nope}']\nwirters: []\n"),
            "p.yaml:2:11: count must be a whole number from 1 up, not 'many'\n    2 | vars: {n: many}\n      "
            "|           ^\n"
            "p.yaml:3:11: unknown filter 'smoth'; did you mean 'smooth'?\n"
            "    3 | filters: [smoth, hide: '${nope}']\n      |           ^\n"
            "p.yaml:3:24: the variable 'nope' is not set; choose from n, title, here, input.stem, "
            "input.name, input.folder or env.nope\n"
            "    3 | filters: [smoth, hide: '${nope}']\n      |                        ^\n"
            "p.yaml:4:1: unknown key 'wirters'; did you mean 'writers'?\n    4 | wirters: []\n      | ^");
  write("shared/base.yaml", "readers: [perf]\nwriters: [folded]\nfilters: [hide: {enabled: no, mtch: x}]");
  EXPECT_THAT(resolved(base), StartsWith("shared/base.yaml:3:31: hide has no option 'mtch'"));
}

TEST_F(Inheritance, FillsInVariables) {
  EXPECT_EQ(title("${title}", {.vars = {"n=3"}}), "at 3");
  EXPECT_EQ(title("${title}", {.vars = {"title={a: [b]} #${n}\n- c"}}), "{a: [b]} #${n}\n- c");
  EXPECT_EQ(title("$1 ^a$ $$ $${n} ${env.NO_SUCH_NAME:-x}", allowing(path(), "NO_SUCH_NAME")),
            "$1 ^a$ $$ ${n} x");
  EXPECT_EQ(title("${here}/${input.stem}", {.inputs = {"x/${n}.cpu.pb.gz"}}), path("${n}.cpu"));
  EXPECT_THAT(resolved(base + "vars: {title: '${env.NO_SUCH_NAME}'}", allowing(path(), "NO_SUCH_NAME")),
              StartsWith("p.yaml:2:15: the environment variable NO_SUCH_NAME is not set"));
  EXPECT_THAT(resolved(base + "vars: {n: }"), HasSubstr("give --var n=VALUE"));
  EXPECT_THAT(resolved(base + "vars: {n: '${title}'}"), HasSubstr("cycle: n -> title -> n"));
  EXPECT_THAT(resolved(base, {.vars = {"titel=x"}}), HasSubstr("did you mean 'title'?"));
  EXPECT_THAT(resolved(base + "vars: {title: '${input.stem}'}", {.inputs = {"a", "b"}}),
              HasSubstr("needs one input file"));
  EXPECT_THAT(resolved(base + "writers: [folded: {path: ${n}}]"), HasSubstr("needs quotes"));
}

TEST_F(Inheritance, RefusesVariablesThatWouldExhaustMemory) {
  std::string yaml = base + "vars:\n  title: ${a0}\n  a20: xxxxxxxxxx\n";
  for (int i = 0; i < 20; ++i)
    yaml += fmt::format("  a{}: {}\n", i, repeated(fmt::format("${{a{}}}", i + 1), 10));
  EXPECT_THAT(resolved(yaml), HasSubstr("limit of 16 MiB"));
}

TEST_F(Inheritance, ChecksTheVersionFirst) {
  EXPECT_THAT(
      resolved("requires: 0.10\nfuture: x"),
      testing::MatchesRegex("p.yaml:1:11: this pipeline requires stackpipe 0.10 or later[^:]*: 0.10[^:]*"));
  EXPECT_THAT(resolved(base + "requires: '>= 0.0.9'"), StartsWith("version: 1"));
}

TEST_F(Inheritance, PrintsAnyTextSoThatItComesBack) {
  std::mt19937 random(8);
  const std::vector<std::string> pieces{"a",  "null", " ", "'",    "\"", "\\", "\n", "\t", "${x}", "$",
                                        ": ", "#",    "é", "\xff", ",",  "}",  "~",  "-",  "\x01"};
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (auto count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
    const std::string printed = print_pipeline(conversion_pipeline(
        {"", {}, "flamegraph", {}}, {.settings = {"writers.0.title=" + text}}, registry()));
    ASSERT_EQ(parse_pipeline(printed, "p", {}, registry()).writers[0].options.text("title"), text) << printed;
  }
}

TEST(PipelineHash, TellsWhetherSamplesAreTreatedAlike) {
  const std::string plain =
      hash("{readers: [perf: a], filters: [smooth, min_count: 3], writers: [flamegraph: a.svg]}");
  EXPECT_EQ(plain, hash("{readers: [auto: b], filters: [smooth: 1, min_count: {id: x, count: 3.0}], writers: "
                        "[chrome, flamegraph: {title: B}]}"));
  for (const std::string other :
       {"readers: [perf], filters: [min_count: 3, smooth], writers: [flamegraph]",
        "readers: [perf], filters: [smooth, min_count: 4], writers: [flamegraph]",
        "readers: [perf: {event: x}], filters: [smooth, min_count: 3], writers: [flamegraph]",
        "readers: [perf], filters: [smooth, min_count: 3], writers: [flamegraph: {metric: x}]",
        "readers: [perf], filters: [smooth, min_count: 3], writers: [flamegraph: {filters: [smooth]}]"})
    EXPECT_NE(plain, hash('{' + other + '}')) << other;
}

TEST(PipelineHash, IsInTheReportAndThePictures) {
  for (const std::string to : {"flamegraph", "chrome"}) {
    const Outcome outcome = convert({.input = "main 1\n", .to = to});
    ASSERT_EQ(outcome.report.pipeline_hash.size(), 16);
    EXPECT_THAT(outcome.output,
                AllOf(HasSubstr("PIPELINE-HASH"), testing::ContainsRegex("stackpipe [0-9]+\\.")));
    EXPECT_THAT(to_json(outcome.report), HasSubstr(outcome.report.pipeline_hash));
  }
}

}  // namespace
}  // namespace stackpipe::test
