#include "tests/support/support.hpp"
#include "writers/viewer/short_name.hpp"

namespace stackpipe::test {
namespace {

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t start = text.find(open) + open.size();
  return text.substr(start, text.find(close, start) - start);
}

struct Box {
  std::string name;
  double from;
  double to;
  int y;
  std::string fill;
};

std::vector<Box> boxes(const std::string& input, const std::string& options) {
  const std::string svg = fold(input, "auto", "flamegraph={" + options + '}');
  std::vector<Box> all;
  for (std::size_t at = svg.find("data-from=\""); at != npos; at = svg.find("data-from=\"", at + 1)) {
    const std::string_view box = std::string_view(svg).substr(at, svg.find("</g>", at) - at);
    const auto number = [&](std::string_view key) { return std::stod(std::string(between(box, key, "\""))); };
    all.push_back({replaced(std::string(between(box, "<title>", "\n")), "(frames too narrow to draw)", "..."),
                   number("from=\""), number("to=\""), static_cast<int>(number(" y=\"")),
                   contains(box, "fill=") ? std::string(between(box, "fill=\"", "\"")) : ""});
  }
  return all;
}

/// The rows from the top down, each as "name:from-to" in percent.
std::vector<std::string> drawn_rows(const std::string& input, const std::string& options = "") {
  std::map<int, std::map<double, std::string>> cells;
  for (const Box& box : boxes(input, options))
    cells[box.y][box.from] = fmt::format("{}:{:g}-{:g}", box.name, 100 * box.from, 100 * box.to);
  std::vector<std::string> all;
  for (const auto& [y, row] : cells) {
    std::string& text = all.emplace_back();
    for (const auto& [from, cell] : row) text += (text.empty() ? "" : " ") + cell;
  }
  return all;
}

const std::string few_stacks = "m;z 3\nm;a 2\nm;z 4\nm 1\n";

TEST(ThePage, IsTitledWithWhatTheRecordingSays) {
  EXPECT_THAT(fold(data("perf/header.perf"), "auto", "html"),
              HasSubstr("<title>in0: cpu-clock of ledger, 2026-12-25</title>"));
  EXPECT_THAT(fold("a;b 1\n", "auto", "html"), HasSubstr("<title>in0: samples</title>"));
}

TEST(FlameGraph, DrawsEachLayout) {
  EXPECT_THAT(drawn_rows(few_stacks), ElementsAre("a:0-20 z:20-90", "m:0-100", "all:0-100"));
  EXPECT_THAT(drawn_rows(few_stacks, "layout: icicle, sort: width"),
              ElementsAre("all:0-100", "m:0-100", "z:0-70 a:70-90"));
  EXPECT_THAT(drawn_rows(few_stacks, "layout: chart"),
              ElementsAre("thread: 10 samples:0-100", "m:0-100", "z:0-30 a:30-50 z:50-90"));
  EXPECT_THAT(drawn_rows(few_stacks, "reverse: true"),
              ElementsAre("m:0-20 m:30-100", "a:0-20 m:20-30 z:30-100", "all:0-100"));
}

TEST(FlameGraph, ChartsThreadsAlongOneTimeAxis) {
  const std::string input = R"({"stackpipe": 1, "time_unit": "ms", "period": 1}
{"ts": 0, "thread": {"name": "y", "tid": 7}, "stack": ["f"]}
{"ts": 2, "thread": "x", "stack": ["g"], "count": 3}
{"ts": 9, "thread": {"name": "y", "tid": 7}, "stack": ["f"]}
)";
  EXPECT_THAT(drawn_rows(input, "layout: chart"),
              ElementsAre("x: 3 samples:0-100", "g:20-50", "y (7): 2 samples:0-100", "f:0-10 f:90-100"));
}

TEST(FlameGraph, AComparisonSpeaksOfWholeFunctions) {
  const std::string svg =
      fold("m;a;f 900 0\nm;b;f 100 700\nm;old 500 0\nm;young 0 2\n", "auto", "flamegraph");
  EXPECT_THAT(svg, HasSubstr("f\nhere from 900 samples to 0 samples, -100.0%; on all paths from 1,000 "
                             "samples to 700 samples, -30.0%<"));
  EXPECT_THAT(svg, HasSubstr("old\nfrom 500 samples to 0 samples, gone<"));
  const auto line = [&](const std::string& heading) { return between(svg, ">" + heading, "</text>"); };
  EXPECT_THAT(std::string(line("Shrank most")),
              testing::ContainsRegex(">old<.*-500 samples  .*>f<.*-300 samples"));
  EXPECT_THAT(std::string(line("New")), testing::ContainsRegex(R"(>young<.*\+2 samples \(noise\))"));
  EXPECT_THAT(std::string(line("Gone")), AllOf(testing::ContainsRegex(">a<.*>old<"), Not(HasSubstr(">f<"))));
}

TEST(FlameGraph, WhatIsTooNarrowDoesNotLookLikeSelfTime) {
  const std::string input = "m;a;x 1\nm;b 1\nm;c 48\nm 50\n";
  EXPECT_THAT(drawn_rows(input, "layout: icicle, min_width: 30"),
              ElementsAre("all:0-100", "m:0-100", "c:0-48 ...:48-50"));
  EXPECT_THAT(drawn_rows(repeated("m;a 1\nm;b 1\nm;c 1\n", 1000), "layout: chart"),
              ElementsAre("thread: 3,000 samples:0-100", "m:0-100", "(more calls):0-100"));
}

TEST(FlameGraph, AChartOfALongRecordingStaysSmall) {
  EXPECT_LT(boxes(repeated("m;a 1\nm 1\nm;b;c 1\n", 20'000), "layout: chart, min_width: 2").size(), 700);
}

TEST(FlameGraph, ShowsValuesInTheirUnit) {
  const std::string svg =
      fold(data("perf/header.perf"), "auto", "flamegraph={title: A <b>, subtitle: B & c}");
  EXPECT_THAT(svg, AllOf(HasSubstr("<title>all\n326.7 ms, 100%</title>"), HasSubstr(">A &lt;b&gt;<"),
                         HasSubstr(">B &amp; c<"), HasSubstr(", in ledger<")));
  EXPECT_THAT(svg, Not(HasSubstr("samples")));
}

TEST(FlameGraph, PalettesTellKindsAndModulesApart) {
  const std::string perf =
      "a 100 1.000001: e:\n\tffffffff81000000 f ([kernel.kallsyms])\n\t1 f (/tmp/perf-1.map)\n\t1 f "
      "(/bin/a)\n\n";
  const auto colours = [&](const std::string& palette) {
    std::set<std::string> fills;
    for (const Box& box : boxes(perf, "palette: " + palette)) fills.insert(box.fill);
    return fills.size() - 1;
  };
  EXPECT_EQ(colours("name"), 1);
  EXPECT_EQ(colours("colorblind"), 1);
  EXPECT_EQ(colours("kind"), 3);
  EXPECT_EQ(colours("module"), 3);
}

TEST(FlameGraph, AChartNeedsTimeOrder) {
  EXPECT_THAT(convert({data("pprof/cpu.raw.txt"), "auto", {}, "flamegraph={layout: chart}"}).summary,
              HasSubstr("shows merged stacks"));
  EXPECT_THAT(failure_of({few_stacks, "auto", {}, "flamegraph={layout: chart, reverse: true}"}),
              HasSubstr("cannot be reversed"));
}

TEST(FlameGraph, NarrowLabelsDropQualifiersFirst) {
  EXPECT_EQ(viewer::short_name("github.com/a/store.(*Index[x/y.T]).Put"), "store.(*Index[x/y.T]).Put");
  EXPECT_EQ(viewer::short_name("(anonymous namespace)::a::Table<b::C>::operator<<"),
            "Table<b::C>::operator<<");
  EXPECT_EQ(viewer::short_name("fib (lib/app.py:4)"), "fib (lib/app.py:4)");
}

}  // namespace
}  // namespace stackpipe::test
