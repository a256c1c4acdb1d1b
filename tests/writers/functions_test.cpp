// Functions by file and line, their callers and callees, and the summaries about them.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string located() {
  return R"({"stack": ["m", {"name": "run", "file": "src/a.js", "line": 3, "start_line": 2}], "count": 5}
{"stack": ["m", {"name": "run", "file": "src/a.js", "line": 4, "start_line": 2}, "leaf"], "count": 2}
{"stack": ["m", {"name": "run", "file": "b.js", "line": 3}]}
)";
}

TEST(Granularity, AddsUpByFunctionFileOrLine) {
  EXPECT_EQ(fold(located()), "m;run 6\nm;run;leaf 2\n");
  EXPECT_EQ(fold(located(), "auto", "folded={granularity: file}"),
            "m;b.js 1\nm;src/a.js 5\nm;src/a.js;leaf 2\n");
  EXPECT_EQ(fold(located(), "auto", "folded={granularity: line}"),
            "m;run (b.js:3) 1\nm;run (src/a.js:3) 5\nm;run (src/a.js:4);leaf 2\n");
  EXPECT_THAT(fold(located(), "auto", "flamegraph={granularity: line}"),
              HasSubstr("<title>run (src/a.js:4)\n2 samples"));
}

TEST(TopRows, KeepNamesakesApartButInAComparison) {
  EXPECT_THAT(fold(located(), "auto", "top"),
              AllOf(HasSubstr("  run (src/a.js:2)\n"), HasSubstr("  run (b.js)\n"), HasSubstr("  leaf\n")));
  EXPECT_THAT(fold(located(), "auto", "top={format: csv}"), HasSubstr(",file,start_line\n\"run\",5,"));
  const Folder folder;
  folder.write("before", "m;run 6\nm;run;leaf 2\n");
  EXPECT_THAT(folder.shell("stackpipe diff before - --to top", located()).out, Not(HasSubstr("gone")));
}

TEST(Peek, CountsEachPairOnceASample) {
  const std::string stacks = "m;f;f;f;x 1\nm;a;f 4\nm;x 9\n";
  EXPECT_THAT(
      fold(stacks, "auto", "top={peek: ^f$, format: json}"),
      HasSubstr(
          R"("callers": [{"name": "a", "total": 4}, {"name": "f", "total": 1}, {"name": "m", "total": 1}], )"
          R"("callees": [{"name": "f", "total": 1}, {"name": "x", "total": 1}])"));
  EXPECT_THAT(fold(stacks, "auto", "top={peek: ^f$}"), HasSubstr("4    28.6%  caller  a\n"));
  EXPECT_THAT(convert({.input = stacks, .to = "top={peek: nothing}"}).summary,
              HasSubstr("no function matches"));
  EXPECT_THAT(failure_of({.input = stacks, .to = "top={peek: f, format: csv}"}),
              HasSubstr("CSV cannot hold"));
}

TEST(List, AnnotatesSourceFromInsideTheGivenFoldersOnly) {
  const Folder folder;
  folder.shell("mkdir -p work/src");
  folder.write("work/src/a.js", "// top\nfunction run() {\n\tspin();\n  leaf();\x1b\n}\n");
  folder.write("b.js", "one\ntwo\nsecret\n");
  const std::string input = replaced(located(), R"("b.js")", R"("../b.js")");
  const std::string listing = folder.shell("cd work; stackpipe top --list ^run$", input).out;
  EXPECT_THAT(listing, AllOf(HasSubstr("2  function run() {\n"), HasSubstr("5      5     3      spin();\n"),
                             HasSubstr("2     4    leaf();\\x1b\n"), Not(HasSubstr("secret")),
                             HasSubstr("was not found")));
}

TEST(List, SaysWhenAProfileMayGiveOnlyFirstLines) {
  const std::string v8 = R"js({"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
    {"id": 2, "callFrame": {"functionName": "run", "url": "a.js", "lineNumber": 0}}],
    "startTime": 0, "endTime": 30, "samples": [2, 2], "timeDeltas": [10, 10]})js";
  EXPECT_THAT(convert({v8, "auto", {}, "top={list: run}"}).output, HasSubstr("first line"));
  EXPECT_THAT(convert({located(), "auto", {}, "top={list: m}"}).output, Not(HasSubstr("first line")));
}

TEST(FieldFile, IsWhatAPatternIsHeldAgainst) {
  EXPECT_EQ(convert({located(), "auto", {"focus={match: ^src/, field: file}"}}).output,
            "m;run 5\nm;run;leaf 2\n");
  EXPECT_THAT(
      convert(
          {located(), "auto", {"rename={match: ^src/, to: '', field: file}"}, "folded={granularity: file}"})
          .output,
      HasSubstr("m;a.js 5\n"));
}

TEST(Advice, IsNeverToRemoveIdleTime) {
  EXPECT_THAT(fold("(idle) 90\n[empty] 50\nmain;work 10\n", "folded", "top"),
              HasSubstr("'work' takes 6.7% by itself"));
}

TEST(OtherMetrics, AreNamedAndPickedByAFlag) {
  const Folder folder;
  const std::string heap = SOURCE_DIR "/tests/data/pprof/heap.pb.gz";
  EXPECT_THAT(folder.shell("stackpipe convert " + heap).err,
              AllOf(HasSubstr("other metrics"), HasSubstr("alloc_space")));
  folder.shell("stackpipe convert " + heap + " --metric alloc_space -o a.folded -o b.txt");
  EXPECT_EQ(folder.read("b.txt"), fold(read_file(heap), "auto", "folded={metric: alloc_space}"));
  EXPECT_THAT(folder.shell("stackpipe diff " + heap + ' ' + heap + " --metric no").err,
              HasSubstr("--metric no: "));
}

TEST(OtherMetrics, ThatOneInputLacksGetAWarning) {
  const std::string header = R"({"stackpipe": 1, "metrics": [{"name": "cpu"}, {"name": "wall"}]})";
  const Job job{.input = header + "\n" + R"({"stack": ["a"], "weight": [1, 2]})",
                .to = "folded={metric: wall}",
                .more_inputs = {R"({"stack": ["a"], "weight": {"cpu": 1}})"
                                "\n"}};
  EXPECT_THAT(convert(job).summary, HasSubstr("in1 has no metric 'wall'"));
}

TEST(HtmlLabels, WithManyValuesAreLeftOutAndNamed) {
  std::string input;
  for (int i = 0; i < 2000; ++i)
    input += fmt::format(R"({{"stack": ["m"], "labels": {{"span": {}, "route": {}}}}})"
                         "\n",
                         i, i % 3);
  const Job job{.input = input, .to = "html", .settings = {.chunk_size = 2000}};
  EXPECT_THAT(convert(job).summary,
              AllOf(HasSubstr("'span' has over 256 values"), Not(HasSubstr("'route'"))));
  Job alone = job;
  alone.settings.jobs = 1;
  EXPECT_EQ(convert(alone).output, convert(job).output);
}

}  // namespace
}  // namespace stackpipe::test
