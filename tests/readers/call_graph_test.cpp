// The expected figures of the recordings are those of pstats, callgrind_annotate and pprof -top.
#include <algorithm>
#include <tuple>
#include <utility>

#include "core/text/strings.hpp"
#include "library/run/run.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

using testing::ContainsRegex;

std::string graph_file(const std::string& name) { return data("call_graphs/" + name); }

using Pair = std::pair<std::string, std::string>;

/// What one metric's stacks say of functions and pairs. Each counts once in a stack.
struct GraphFigures {
  explicit GraphFigures(const std::string& input, const std::string& metric = "") {
    const std::string to = metric.empty() ? "folded" : "folded={metric: " + metric + "}";
    for (const auto& [text, value] : parse_folded(fold(input, "auto", to))) {
      Stack stack;
      for (std::string_view rest = text; !rest.empty();) stack.emplace_back(take_until(rest, ';'));
      std::set<Pair> own_pairs;
      for (std::size_t i = 1; i < stack.size(); ++i) own_pairs.emplace(stack[i - 1], stack[i]);
      for (const Pair& pair : own_pairs) pairs[pair] += value;
      for (const std::string& name : std::set(stack.begin(), stack.end())) total[name] += value;
      if (stack.size() > 1) innermost_pairs[{stack[stack.size() - 2], stack.back()}] += value;
      self[stack.back()] += value;
      whole += value;
      ++stacks;
    }
  }

  std::uint64_t pair(const std::string& caller, const std::string& callee) { return pairs[{caller, callee}]; }

  std::map<std::string, std::uint64_t> self;
  std::map<std::string, std::uint64_t> total;
  std::map<Pair, std::uint64_t> pairs;
  std::map<Pair, std::uint64_t> innermost_pairs;
  std::uint64_t whole = 0;
  std::size_t stacks = 0;
};

TEST(Cprofile, HasTheFiguresOfPstats) {
  GraphFigures time(graph_file("python3.prof"));
  EXPECT_EQ(time.whole, 6'877'159);
  EXPECT_EQ(time.self["price"], 6'514'252);
  EXPECT_EQ(time.self["is_even"], 26'208);
  EXPECT_EQ(time.total["checkout"], 6'280'595);
  EXPECT_EQ(time.total["fib"], 277'531);
  EXPECT_EQ(time.pair("<genexpr>", "price"), 558'164);
  EXPECT_EQ(time.pair("checkout", "is_even"), 123'873);
  EXPECT_EQ(time.pair("is_even", "price"), 83'666);
  EXPECT_EQ(time.pair("fib", "fib"), 275'386);
  EXPECT_EQ(time.pair("is_even", "is_odd"), 112'846);
  EXPECT_EQ(time.pair("is_odd", "is_even"), 111'475);
  GraphFigures calls(graph_file("python3.prof"), "calls");
  EXPECT_EQ(calls.self["fib"], 1395);
  EXPECT_EQ(calls.self["is_even"], 63);
  EXPECT_EQ(calls.self["<built-in method builtins.exec>"], 1);
}

TEST(Cprofile, ReadsPython2) {
  GraphFigures time(graph_file("python2.prof"));
  EXPECT_EQ(time.whole, 1'743'000);
  EXPECT_EQ(time.self["price"], 1'202'000);
  EXPECT_EQ(time.total["price"], 1'490'000);
  EXPECT_EQ(GraphFigures(graph_file("python2.prof"), "calls").self["price"], 96);
}

TEST(Cprofile, FitsTheUntimedPairsOfTheModuleProfile) {
  const std::string file = graph_file("profile-module.prof");
  GraphFigures time(file);
  EXPECT_EQ(time.self["price"], 2'950'752);
  EXPECT_NEAR(static_cast<double>(time.total["checkout"]), 5'347'173, 5000);
  EXPECT_NEAR(static_cast<double>(time.total["is_odd"]), 430'603, 5000);
  EXPECT_EQ(GraphFigures(file, "calls").self["fib"], 1395);
  EXPECT_THAT(convert({file}).summary, HasSubstr("17 pairs of functions without a time"));
}

TEST(Cprofile, RefusesCutAndDamagedFilesWithTheirPlace) {
  const std::string file = graph_file("python3.prof");
  for (std::size_t size = 6; size < file.size(); size += 7)
    EXPECT_THAT(failure_of({file.substr(0, size)}), ContainsRegex("at byte [0-9]+: the file is cut off"))
        << size;
  EXPECT_THAT(failure_of({file + file}), HasSubstr("at byte 1334: more data follows"));
  EXPECT_THAT(failure_of({std::string("{\xA9\3r\0\0\0\0", 8)}),
              HasSubstr("at byte 3: a reference points to no"));
  EXPECT_THAT(failure_of({"{" + repeated(")\3", 100'000)}), HasSubstr("nested deeper"));
  EXPECT_THAT(failure_of({"{)\3NNNN0"}), HasSubstr("at byte 3: expected a file's name"));
}

TEST(Callgrind, HasTheFiguresOfCallgrindAnnotate) {
  GraphFigures cost(graph_file("shop.callgrind"));
  EXPECT_EQ(cost.whole, 361'143);
  EXPECT_EQ(cost.self["price"], 336'492);
  EXPECT_EQ(cost.self["is_odd"], 960);
  EXPECT_EQ(cost.total["checkout"], 279'573);
  EXPECT_EQ(cost.total["fib"], 22'305);
  EXPECT_EQ(cost.pair("checkout", "is_even"), 14'172);
  EXPECT_EQ(cost.pair("is_even", "price"), 12'096);
  EXPECT_EQ(cost.pair("main", "serve"), 240'762);
  GraphFigures calls(graph_file("shop.callgrind"), "calls");
  EXPECT_EQ(calls.self["fib"], 1395);
  EXPECT_EQ(calls.self["is_odd"], 60);
  EXPECT_THAT(fold(graph_file("shop.callgrind"), "auto", "top={list: ^checkout$, format: json}"),
              HasSubstr(R"({"line": 26, "self": 6, "total": 243042})"));
}

TEST(Callgrind, AddsUpPartsByThreadForEachEvent) {
  const std::string file = graph_file("parts.callgrind");
  GraphFigures cost(file);
  EXPECT_EQ(cost.whole, 361'143);
  EXPECT_EQ(cost.pair("checkout", "price"), 243'036);
  EXPECT_EQ(cost.self["fib'2"], 22'242);
  EXPECT_EQ(GraphFigures(file, "Dr").whole, 157'644);
  EXPECT_EQ(GraphFigures(file, "D1mw").whole, 22);
  const Outcome by_thread = convert({file, "auto", {}, "folded={root: tid}"});
  EXPECT_EQ(total_of(by_thread.output.substr(by_thread.output.find("31508/2;"))), 120'381);
  EXPECT_THAT(by_thread.summary, HasSubstr("48 jumps"));
  EXPECT_EQ(self_of(convert({file, "auto", {R"(rename={match: "'.*", to: ""})"}}).output, "fib"), 22'305);
}

TEST(Callgrind, ReadsWhatOtherToolsWrite) {
  GraphFigures php(graph_file("xdebug.callgrind"));
  EXPECT_EQ(php.self["price"], 800'220);
  EXPECT_EQ(php.pair("checkout", "price"), 782'630);
  GraphFigures python(graph_file("pyprof2calltree.callgrind"));
  EXPECT_EQ(python.self["price"], 6'514'252);
  EXPECT_EQ(GraphFigures(graph_file("pyprof2calltree.callgrind"), "calls").self["fib"], 1395);
  GraphFigures go(graph_file("pprof.callgrind"));
  EXPECT_EQ(go.whole, 2'530'000'000);
  EXPECT_EQ(go.total["main.checksum"], 2'190'000'000);
  EXPECT_THAT(fold(graph_file("pprof.callgrind"), "auto", "top"), Not(HasSubstr("per call")));
}

TEST(Callgrind, KeepsInlinedCodeInItsFunctionAndFindsCalleesInOtherObjects) {
  const std::string file =
      "events: Ir\nob=app\nfl=a.c\nfn=main\n3 1\nfi=b.h\n90 2\ncfn=help\ncalls=1 7\n* 4\nfe=a.c\n4 8\n"
      "cfi=c.c\ncfn=far\ncalls=1 1\n* 16\nfl=b.h\nfn=help\n7 4\nob=lib\nfl=c.c\nfn=far\n1 16\n";
  EXPECT_EQ(fold(file, "auto", "folded={granularity: line}"),
            "main (a.c) 2\nmain (a.c);help (b.h:7) 4\nmain (a.c:3) 1\nmain (a.c:4) 8\n"
            "main (a.c:4);far (c.c:1) 16\n");
}

TEST(Callgrind, ForgetsThePlaceOfACalleeWithoutACall) {
  EXPECT_EQ(fold("creator: callgrind-3.19.0\nevents: "
                 "Ir\nfl=a.c\nfn=main\ncfi=b.c\ncfn=idle\ncfn=work\ncalls=1 7\n3 4\n"
                 "fn=work\n7 4\ntotals: 4\n"),
            "main;work 4\n");
}

TEST(Callgrind, ReadsACutFileAsFarAsItGoesAndSaysSo) {
  for (const auto& [name, closing] :
       {Pair("shop.callgrind", "totals:"), Pair("xdebug.callgrind", "summary:")}) {
    const std::string file = graph_file(name);
    for (std::size_t size = file.find("fn=") + 9; size < file.find(closing); size += 15)
      EXPECT_THAT(failure_of({.input = file.substr(0, size), .settings = {.strict = true}}),
                  HasSubstr("is cut off"))
          << size;
    const Outcome killed = convert({file.substr(0, file.find(closing))});
    EXPECT_EQ(killed.output, fold(file));
    EXPECT_THAT(killed.summary, HasSubstr("the file is cut off"));
  }
}

TEST(Callgrind, TakesEachProducersHabits) {
  const std::string run = "creator: xdebug 3\nevents: Ir\nfn=(1) NAME\n2 3\nsummary: 3\n";
  const std::string rule = "\n==== NEW PROFILING FILE ====\n";
  EXPECT_EQ(fold(rule + replaced(run, "NAME", "f") + rule + replaced(run, "NAME", "g")), "f 3\ng 3\n");
  EXPECT_EQ(fold("creator: callgrind-3.19\nevents: Ir\nfn=m\n1 1\ncob=(8)\ncfn=f\ncalls=1 1\n1 5\nob=(8) "
                 "libf.so\nfn=f\n1 5\ntotals: 6\n"),
            "m 1\nm;f 5\n");
  // A function in C has no lines in stackprof's file, and its calls are samples.
  const std::string ruby =
      "creator: stackprof\nevents: Ir\nfn=m\n1 2\ncfn=sort\ncalls=7 0\n0 7\nfn=sort\ntotals: 10\n";
  EXPECT_EQ(fold(ruby), "m 2\nm;sort 7\n");
  EXPECT_THAT(convert({ruby}).summary, HasSubstr("1 sample in stackprof's total"));
  EXPECT_THAT(fold(ruby, "auto", "top={format: json}"), Not(HasSubstr("calls")));
  EXPECT_THAT(convert({"creator: yappi\nevents: Ticks\nfn=m\n1 20"}).summary, Not(HasSubstr("cut")));
}

TEST(Callgrind, RoundingMakesNoRoots) {
  const std::string graph =
      "events: Ir\nfn=g\n1 COST\nfn=f\n1 10\ncfn=g\ncalls=2 1\n1 300\nfn=m\n1 50\ncfn=f\ncalls=1 1\n1 310\n";
  EXPECT_EQ(fold(replaced(graph, "COST", "320")), "m 50\nm;f 10\nm;f;g 320\n");
  EXPECT_EQ(fold(replaced(graph, "COST", "900")), "g 600\nm 50\nm;f 10\nm;f;g 300\n");
}

TEST(CallGraphs, HaveNoSamplesForMinSamplesToCount) {
  const std::string file = graph_file("python3.prof");
  EXPECT_THAT(failure_of({file, "auto", {"min_samples"}}), HasSubstr("set records: true"));
  EXPECT_EQ(total_of(convert({file, "auto", {"min_samples={records: true}"}}).output), total_of(fold(file)));
}

TEST(Callgrind, RefusesDamagedFilesWithTheirPlace) {
  EXPECT_THAT(failure_of({replaced(graph_file("shop.callgrind"), "335820", "335821")}),
              HasSubstr("add up to 361144 and not to this total"));
  for (const auto& [lines, cause] :
       std::vector<Pair>{{"fn=(4)\n", ":4: no earlier line defines the name (4)"},
                         {"1 2 3\n", ":4: the line has more than 1 cost"},
                         {"-9 1\n", ":4: the position is before line 0"},
                         {"1 -1\n", ":4: expected a cost"},
                         {"calls=1 1\n", ":4: a call has no line 'cfn='"},
                         {"cfn=g\ncalls=1 1\nfn=g\n", ":6: expected the cost"},
                         {"events: Dr\n", ":4: the first part lacks the event"},
                         {"1 18446744073709551615\n", ":4: the costs or the calls"},
                         {"what\n", ":4: this is no line"}})
    EXPECT_THAT(failure_of({"events: Ir\nfn=f\n1 1\n" + lines}), HasSubstr(cause));
}

std::string call_line(const std::string& callee, std::uint64_t calls, std::uint64_t cost) {
  return fmt::format("cfn={}\ncalls={} 0\n0 {}\n", callee, calls, cost);
}

TEST(CallGraphs, SplitAFunctionInProportionAmongItsCallers) {
  const std::string file = "events: Ir\nfn=a\n" + call_line("sort", 1, 300) + "fn=b\n" +
                           call_line("sort", 1, 100) + "fn=sort\n0 80\n" + call_line("less", 8, 320) +
                           "fn=less\n0 320\n";
  EXPECT_EQ(fold(file), "a;sort 60\na;sort;less 240\nb;sort 20\nb;sort;less 80\n");
  EXPECT_EQ(fold(file, "auto", "folded={metric: calls}"),
            "a;sort 1\na;sort;less 6\nb;sort 1\nb;sort;less 2\n");
}

TEST(CallGraphs, LowerACallThatItsCalleeDoesNotAccountForWithAWarning) {
  const Outcome outcome = convert({"events: Ir\nfn=a\n0 5\n" + call_line("b", 1, 90) + "fn=b\n0 60\n"});
  EXPECT_EQ(outcome.output, "a 5\na;b 60\n");
  EXPECT_THAT(outcome.summary, HasSubstr("1 pair of functions with more Ir than the callee"));
}

TEST(CallGraphs, CountCallsThatCostNothing) {
  const std::string file = "events: Ir\nfn=a\n" + call_line("b", 3, 0) + "fn=b\n" + call_line("a", 2, 0);
  EXPECT_EQ(fold(file, "auto", "folded={metric: calls}"), "a;b 3\na;b;a 2\n");
}

/// The graph of random stacks. Functions call those of their own group of three, or of a later one.
struct RandomGraph {
  explicit RandomGraph(std::mt19937& random) {
    for (int sample = 0; sample < 60; ++sample) {
      const std::uint64_t cost = random() % 3 == 0 ? random() % 4 : random();
      std::uint64_t function = random() % 4;
      for (std::uint64_t depth = random() % 12; depth > 0; --depth) {
        const std::uint64_t callee = std::min<std::uint64_t>(function / 3 * 3 + random() % 5, 14);
        const Pair pair{std::to_string(function), std::to_string(callee)};
        text += "fn=" + pair.first + '\n' + call_line(pair.second, 1, cost);
        ++calls[pair];
        if (callee / 3 != function / 3) between_groups[pair] += cost;
        function = callee;
      }
      text += fmt::format("fn={}\n{} {}\n", function, random() % 3, cost);
      if (cost > 0) self[std::to_string(function)] += cost;
    }
  }

  std::string text = "events: Ir\n";
  std::map<std::string, std::uint64_t> self;
  std::map<Pair, std::uint64_t> calls;
  std::map<Pair, std::uint64_t> between_groups;
};

TEST(CallGraphs, KeepSelfCostsCallsAndPairsOutsideCycles) {
  std::mt19937 random(7);
  for (int round = 0; round < 10; ++round) {
    const RandomGraph graph(random);
    GraphFigures cost(graph.text);
    EXPECT_EQ(cost.self, graph.self);
    EXPECT_EQ(GraphFigures(graph.text, "calls").innermost_pairs, graph.calls);
    for (const auto& [pair, total] : graph.between_groups) EXPECT_EQ(cost.pairs[pair], total);
  }
}

TEST(CallGraphs, HaveFewStacksWherePathsAreCountless) {
  constexpr std::uint64_t half = std::uint64_t{1} << 50;
  std::string file = "events: Ir\n";
  for (int level = 0; level < 40; ++level) {
    const std::string next = fmt::format("f{}", level + 1);
    file += fmt::format("fn=f{}\n", level) + call_line("a" + next, 1, half) + call_line("b" + next, 1, half);
    for (const char* side : {"a", "b"})
      file += fmt::format("fn={}{}\n", side, next) + call_line(next, 1, half);
  }
  GraphFigures cost(file + fmt::format("fn=f40\n0 {}\n", 2 * half));
  EXPECT_LT(cost.stacks, 20'000);
  EXPECT_EQ(cost.self["f40"], 2 * half);
  EXPECT_EQ(cost.pair("f39", "bf40"), half);
}

TEST(CallGraphs, EndWhereACycleIsLongOrIsPassedCountlessTimes) {
  std::string ring = "events: Ir\nfn=main\n" + call_line("f0", 1, 9);
  for (int i = 0; i < 30'000; ++i)
    ring += fmt::format("fn=f{}\n", i) +
            call_line(fmt::format("f{}", (i + 1) % 30'000), 1, i < 29'999 ? 1'000'000'009 : 1'000'000'000);
  GraphFigures cost(ring + "0 9\n");
  EXPECT_EQ(cost.self["f29999"], 9);
  EXPECT_EQ(cost.stacks, 1);
}

TEST(CallGraphs, NameTheCycleThatIsTooMuchWork) {
  std::mt19937 random(1);
  std::string mesh = "events: Ir\nfn=main\n" + call_line("f0", 1, 1000);
  for (std::uint64_t i = 0; i < 100; ++i) {
    mesh += fmt::format("fn=f{}\n0 10\n", i);
    for (const std::uint64_t callee : {i + 1, std::uint64_t{random()}})
      mesh += call_line(fmt::format("f{}", callee % 100), 1, 1 + random() % 1000);
  }
  const Folder folder;
  EXPECT_EQ(total_of(folder.shell("stackpipe convert", mesh).out), 1000);
  EXPECT_THAT(folder.shell("stackpipe convert --set limits.cycle_steps=1000", mesh).err,
              HasSubstr("untangling a call graph's cycles is past the limit of 1000 steps"));
}

TEST(CallGraphs, GiveTopTheirCallCounts) {
  const std::string file = graph_file("python3.prof");
  EXPECT_THAT(fold(file, "auto", "top={sort: per_call}"), ContainsRegex("1,395 +198.9 ns +fib"));
  EXPECT_THAT(fold(file, "auto", "top={peek: ^price$, format: json}"),
              HasSubstr(R"({"name": "is_even", "file": "shop.py", "total": 83666, "calls": 63})"));
  EXPECT_THAT(failure_of({graph_file("pprof.callgrind"), "auto", {}, "top={sort: per_call}"}),
              HasSubstr("per_call needs"));
}

TEST(CallGraphs, DoNotGiveTheCallsOfARemovedFrameToItsCaller) {
  for (const auto& [filter, function, calls] : {std::tuple("hide=price", "checkout", 3),
                                                {"max_depth=4", "checkout", 3},
                                                {"collapse_recursion", "fib", 1395}}) {
    EXPECT_EQ(
        self_of(convert({graph_file("python3.prof"), "auto", {filter}, "folded={metric: calls}"}).output,
                function),
        calls)
        << filter;
  }
}

TEST(CallGraphs, AreMarkedAsEstimatesInEveryOutput) {
  const std::string file = graph_file("python3.prof");
  for (const std::string to :
       {"top", "top={format: markdown}", "top={peek: fib}", "flamegraph", "html", "chrome", "speedscope",
        "perfetto", "budget={rules: [{match: fib, total: 90%}]}"}) {
    const Outcome outcome = convert({file, "auto", {}, to});
    EXPECT_THAT(outcome.output, HasSubstr("tacks are estimates")) << to;
    EXPECT_THAT(outcome.summary, HasSubstr("warning  Stacks are estimates")) << to;
    EXPECT_THAT(fold("main;fib 1\nmain;f 9\n", "auto", to), Not(HasSubstr("tacks are estimates"))) << to;
  }
  EXPECT_THAT(fold(file, "auto", "top={format: json}"), HasSubstr(R"("estimated_stacks": true)"));
}

TEST(CallGraphs, StayMarkedThroughStoredForms) {
  const std::string file = graph_file("python3.prof");
  const Folder folder;
  folder.write("app.prof", file);
  ASSERT_EQ(folder.shell("stackpipe convert app.prof --partial app.partial").status, 0);
  const std::string table = fold(file, "auto", "top");
  EXPECT_EQ(fold(folder.read("app.partial"), "auto", "top"), table);
  EXPECT_EQ(fold(fold(file, "auto", "samples"), "auto", "top"), table);
  EXPECT_EQ(fold(fold(file, "auto", "pprof"), "auto", "top"), table);
}

TEST(CallGraphs, StayMarkedThroughACheckpoint) {
  struct Stopped {};
  const Folder folder;
  folder.write("in", graph_file("python3.prof"));
  const Pipeline pipeline = parse_pipeline(
      fmt::format("readers: [auto: {}]\nwriters: [top: {}]", folder.path("in"), folder.path("out")), "p.yaml",
      allowing(folder.path()), registry());
  RunSettings settings{.checkpoint_path = folder.path("state"), .checkpoint_interval = {}};
  settings.on_progress = [](const Progress& progress) {
    if (progress.phase == Progress::Phase::writing) throw Stopped{};
  };
  ASSERT_THROW(run_pipeline(pipeline, settings, registry()), Stopped);
  ASSERT_THAT(folder.names(), testing::Contains("state"));
  settings.on_progress = nullptr;
  run_pipeline(pipeline, settings, registry());
  EXPECT_THAT(folder.read("out"), HasSubstr("Stacks are estimates"));
}

TEST(CallGraph, CsvSaysThatStacksAreEstimates) {
  const std::string table = fold(registry().readers().find("callgrind")->sample, "auto", "top={format: csv}");
  EXPECT_THAT(table, AllOf(HasSubstr(",estimated_stacks\n"), testing::EndsWith(",true\n")));
}

}  // namespace
}  // namespace stackpipe::test
