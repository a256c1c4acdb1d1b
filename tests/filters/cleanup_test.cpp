#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string stacks = "main;parse;lex 3\nmain;work;hash 4\nmain;work;work;work 2\nidle 1\n";

std::string through(const std::string& filter, const std::string& input = stacks) {
  return convert({input, "auto", {filter}}).output;
}

std::string renamed(const std::string& filter, const std::string& name) {
  return replaced(through(filter, "m;" + name + " 1\n").substr(2), " 1\n", "");
}

const std::string labelled = R"([
    {"thread": {"name": "pool 1", "tid": 5}, "labels": {"route": "/pay"}, "stack": ["m", {"name": "f", "module": "/lib/libz.so"}]},
    {"thread": {"name": "pool 2", "tid": 6}, "labels": {"route": "/cart"}, "stack": ["m"]},
    {"thread": "io", "stack": ["r"]}])";

TEST(Focus, KeepsSamplesWithAMatch) {
  EXPECT_EQ(through("focus=^wo"), "main;work;hash 4\nmain;work;work;work 2\n");
  EXPECT_EQ(through("focus={match: libz, field: module}", labelled), "pool_1;m;f 1\n");
  EXPECT_EQ(through("focus=^caf.$", "caf\xe9 1\ncafé 2\nx;y 1\n"), "café 2\n");
  EXPECT_EQ(through("focus=^caf", "caf\xe9 1\nx;y 1\n"), "caf\xe9 1\n");
}

TEST(Ignore, DropsSamplesWithAMatchAndSaysHowMany) {
  const Outcome outcome = convert({stacks, "auto", {"ignore=work|idle"}});
  EXPECT_EQ(outcome.output, "main;parse;lex 3\n");
  EXPECT_THAT(outcome.summary, HasSubstr("ignore dropped 7 samples, 70.0% of samples"));
}

TEST(Hide, RemovesFrames) { EXPECT_EQ(through("hide=[wp]"), "idle 1\nmain 2\nmain;hash 4\nmain;lex 3\n"); }

TEST(Reroot, StartsAtTheOutermostMatch) {
  EXPECT_EQ(through("reroot=work"), "work;hash 4\nwork;work;work 2\n");
}

TEST(CollapseRecursion, MergesOnlyDirectCalls) {
  EXPECT_EQ(through("collapse_recursion", "a;a;b;b;b;a 1\n"), "a;b;a 1\n");
}

TEST(MaxDepth, KeepsOuterFrames) { EXPECT_EQ(through("max_depth=2"), "idle 1\nmain;parse 3\nmain;work 6\n"); }

TEST(Rename, RewritesFramesAndThreads) {
  EXPECT_EQ(renamed(R"(rename={match: '(\w)(\d)', to: '$2$$\1'})", "a1-b2"), "1$a-2$b");
  EXPECT_EQ(through("rename={preset: pool_threads}", labelled), "io;r 1\npool;m 1\npool;m;f 1\n");
  EXPECT_THAT(failure_of({stacks, "auto", {"rename={match: a, to: $1}"}}),
              HasSubstr("a group that the pattern lacks"));
  EXPECT_THAT(failure_of({stacks, "auto", {"rename=a"}}), HasSubstr("needs match and to"));
}

TEST(Rename, MatchesOtherFieldsOfAFrame) {
  const std::string input =
      R"([{"stack": ["m", {"name": "f", "module": "libz", "file": "a.c", "line": 7}]}])";
  EXPECT_EQ(through(R"(rename={from: [function, file, line], match: '\t(.+)\t', to: ' $1:'})", input),
            "m;f a.c:7 1\n");
  EXPECT_EQ(through(R"(rename={from: [line, module], match: '^\t$', to: bare})", input), "bare;f 1\n");
  EXPECT_EQ(convert({input,
                     "auto",
                     {"rename={field: file, from: module, match: ^lib, to: src/}"},
                     "folded={granularity: file}"})
                .output,
            "m;src/z 1\n");
  EXPECT_EQ(convert({input, "auto", {"rename={field: file, match: ^a, to: b}"}, "folded={granularity: file}"})
                .output,
            "m;b.c 1\n");
  EXPECT_THAT(failure_of({input, "auto", {"rename={from: thread, match: a, to: b}"}}),
              HasSubstr("function, module, file or line"));
  EXPECT_THAT(failure_of({input, "auto", {"rename={from: file, field: thread, match: a, to: b}"}}),
              HasSubstr("cannot rename a thread"));
  EXPECT_THAT(failure_of({input, "auto", {"rename={from: file, preset: v8_tiers}"}}),
              HasSubstr("a preset brings its own from"));
}

TEST(Rename, HasPresets) {
  EXPECT_EQ(renamed("rename={preset: java_lambdas}", "shop.Cart$$Lambda$14/0x0000000800c01234.apply"),
            "shop.Cart$$Lambda.apply");
  EXPECT_EQ(renamed("rename={preset: java_lambdas}", "shop.Cart$$Lambda$14.accept"),
            "shop.Cart$$Lambda.accept");
  EXPECT_EQ(renamed("rename={preset: go_generics}", "store.(*Index[go.shape.[]int]).Put"),
            "store.(*Index[...]).Put");
  EXPECT_EQ(renamed("rename={preset: go_generics}", "a.Map[go.shape.int].Filter[go.shape.int].f"),
            "a.Map[...].Filter[...].f");
  EXPECT_EQ(through("rename={preset: pool_threads}",
                    R"([{"thread": "Pool-0_1", "stack": ["f"]}, {"thread": "x264", "stack": ["f"]}])"),
            "Pool;f 1\nx264;f 1\n");
  EXPECT_EQ(renamed("rename={preset: v8_tiers}", "LazyCompile:~fib a.js:8"), "JS:fib a.js:8");
  EXPECT_EQ(renamed("rename={preset: rust_hashes}", "loom::main::h0123456789abcdef"), "loom::main");
}

TEST(Demangle, NamesCppAndRust) {
  EXPECT_EQ(renamed("demangle", "_ZNK12_GLOBAL__N_16HasherclEmi"),
            "(anonymous namespace)::Hasher::operator()");
  EXPECT_EQ(renamed("demangle", "_ZThn8_N1A1fEv"), "non-virtual thunk to A::f");
  EXPECT_EQ(renamed("demangle", "_Znwm@plt"), "operator new@plt");
  EXPECT_EQ(renamed("demangle", "_ZN4loom4main17h0123456789abcdefE"), "loom::main");
  EXPECT_EQ(renamed("demangle", "_RNvCs1234_4loom5weave"), "loom::weave");
  EXPECT_EQ(
      renamed("demangle", "_$LT$alloc..vec..Vec$LT$T$GT$$u20$as$u20$core..Drop$GT$::drop::h0123456789abcdef"),
      "<alloc::vec::Vec<T> as core::Drop>::drop");
  for (const char* plain : {"Outer$C$Inner.run", "_Zebra", "f..g", "main"})
    EXPECT_EQ(renamed("demangle", plain), plain);
}

TEST(Demangle, StripsSignaturesOnlyIfAsked) {
  const std::string strip = "demangle={strip_signatures: true}";
  for (const auto& [signature, name] : std::map<std::string, std::string>{
           {"a::f(int) const [clone .cold]", "a::f"},
           {"unsigned long const* a::f<int, 2>(int)", "a::f<int, 2>"},
           {"void f<int>(int)_[k]", "f<int>_[k]"},
           {"void f<int>(int)@plt", "f<int>@plt"},
           {"std::enable_if<((1)>(2)), int>::type (anonymous namespace)::f<int>()",
            "(anonymous namespace)::f<int>"},
           {"bool operator< <int>(A<int>, A<int>)", "operator< <int>"},
           {"A::operator std::vector<int><int>() const", "A::operator std::vector<int><int>"},
           {"auto A::f() const &::{lambda(auto:1)#1}::operator()<int>(int) const",
            "A::f() const &::{lambda(auto:1)#1}::operator()<int>"}}) {
    EXPECT_EQ(renamed(strip, signature), name);
    EXPECT_EQ(renamed(strip, name), name);
    EXPECT_EQ(renamed("demangle", signature), signature);
  }
  for (const char* plain : {"operator new", "A::operator()", "vtable for A<int>", "f<&A::operator>, int>",
                            "<A as B>::f::<T>", "fib (app.py)"})
    EXPECT_EQ(renamed(strip, plain), plain);
}

TEST(Select, GoesByThreadOrLabel) {
  EXPECT_EQ(through("select=^pool_2", labelled), "pool_2;m 1\n");
  EXPECT_EQ(through("select={tid: 5}", labelled), "pool_1;m;f 1\n");
  EXPECT_EQ(through("select={label: route, value: pay, invert: true}", labelled), "io;r 1\npool_2;m 1\n");
}

TEST(Select, GoesByInput) {
  EXPECT_EQ(
      convert({.input = "m;a 1\n", .filters = {"select={input: in1$}"}, .more_inputs = {"m;b 2\n"}}).output,
      "m;b 2\n");
}

TEST(AFrameFilter, TellsFunctionsOfOneNameApart) {
  const std::string input = R"({"stack": [{"name": "f", "file": "a.js", "start_line": 1}], "count": 1}
{"stack": [{"name": "f", "file": "a.js", "start_line": 9}], "count": 2}
{"stack": [{"name": "f", "file": "b.js", "start_line": 9}], "count": 4}
)";
  EXPECT_EQ(total_of(convert({input, "samples", {"focus={match: f, file: ^a}"}}).output), 3);
  EXPECT_EQ(total_of(convert({input, "samples", {"focus={match: f, file: ^a, start_line: 9}"}}).output), 2);
}

TEST(GroupBy, AddsARootFrame) {
  EXPECT_EQ(through("group_by=route", labelled),
            "io;[no route];r 1\npool_1;route=/pay;m;f 1\npool_2;route=/cart;m 1\n");
  EXPECT_THAT(through("group_by=module", labelled), HasSubstr("pool_1;libz.so;m;f 1\n"));
  EXPECT_EQ(convert({.input = "a;b 1\n", .filters = {"group_by=input"}, .more_inputs = {"a;b 2\n"}}).output,
            "in0;a;b 1\nin1;a;b 2\n");
}

TEST(MinDuration, GivesShortSpansToTheirCallers) {
  EXPECT_EQ(through("min_duration=10us", "m 0 b\nf 0 b\nf 9 e\nf 9 b\ng 10 b\ng 11 e\nf 19 e\nm 30 e\n"),
            "m 20\nm;f 10\n");
  EXPECT_EQ(convert({"f 0 b\nx 20 b\nx 25 e\nf 50 e\n", "auto", {"ignore=x", "min_duration=30us"}}).output,
            "f 45\n");
  EXPECT_EQ(filtered({"m;a", "m;b", "m;b", "m"}, {"min_duration=2s"}), (Stack{"m", "m;b", "m;b", "m"}));
}

TEST(TimeRange, CutsCallsAndRunsAtItsEdges) {
  EXPECT_EQ(filtered({"a", "b", "c", "d"}, {"time_range={from: 1s, to: 3s}"}), (Stack{"b", "c"}));
  EXPECT_EQ(filtered({"a", "b", "c", "d"}, {"time_range={to: 3s, absolute: true}"}), (Stack{"a", "b"}));
  EXPECT_EQ(through("time_range={from: 5us, to: 25us}", "m 100 b\nf 120 b\nf 150 e\nm 200 e\n"),
            "m 15\nm;f 5\n");
  EXPECT_EQ(spans({"m;a 10\nm;b 10\n", "folded={frequency: 1}", {"time_range={from: 7.5s, to: 12s}"}}),
            "+m@8 +a@8 -a@10 +b@10 -b@12 -m@12");
}

TEST(TimeRange, ComparesARangeWithTheRest) {
  const Folder folder;
  folder.write("in", json_samples({"a", "b", "b", "a", "c"}));
  EXPECT_EQ(
      folder
          .shell("stackpipe diff in in --to folded --filter 'time_range={from: 1s, to: 3s, side: profile}' "
                 "--filter 'time_range={from: 1s, to: 3s, invert: true, side: baseline}'")
          .out,
      "a 2 0\nb 0 2\nc 1 0\n");
}

TEST(TimeRange, CountsFromTheStartOfEachRecordingInAStoredFile) {
  const auto recording = [](int second) {
    return fmt::format("p 100 {0}.000001: 1 e:\n\t1 early\n\np 100 {0}.900001: 1 e:\n\t1 late\n\n", second);
  };
  const std::string stored =
      convert({.input = recording(5), .to = "samples", .more_inputs = {recording(70)}}).output;
  EXPECT_EQ(convert({stored, "auto", {"time_range={to: 0.5s}"}}).output, "p;early 2\n");
}

TEST(ADroppedSample, LeavesAGapAndStretchesNothing) {
  const std::string input = json_samples({"a", "x", "x", "a", "a", "x"});
  const std::string expected = "+a@1 -a@2 +a@4 -a@6";
  EXPECT_EQ(spans({input, "samples", {"ignore=x"}}), expected);
  EXPECT_EQ(spans({input, "samples", {"ignore=x", "smooth=5"}}), expected);
  EXPECT_EQ(spans({convert({input, "samples", {"ignore=x"}, "samples"}).output}), expected);
  EXPECT_EQ(spans({"a 1\nx 2\na 1\n", "folded={frequency: 1}", {"ignore=x", "focus=a"}}),
            "+a@0 -a@1 +a@3 -a@4");
}

TEST(AFilter, ThatMatchesNothingWarns) {
  for (const char* filter : {"focus=zz", "ignore=zz", "hide=zz", "reroot=zz", "rename={match: zz, to: y}",
                             "select=zz", "group_by=zz", "time_range=9s", "demangle"}) {
    EXPECT_THAT(convert({stacks, "auto", {filter}}).summary, HasSubstr("matches nothing")) << filter;
  }
  EXPECT_THAT(convert({stacks, "auto", {"hide=lex"}}).summary, Not(HasSubstr("warning")));
}

TEST(APattern, IsCheckedBeforeReading) {
  EXPECT_THAT(failure_of({"", "auto", {"focus=a("}}),
              AllOf(StartsWith("usage: --filter focus=a(: match must be a regular"), HasSubstr("missing )")));
  EXPECT_THAT(failure_of({"", "auto", {"focus"}}), HasSubstr("focus needs match"));
}

}  // namespace
}  // namespace stackpipe::test
