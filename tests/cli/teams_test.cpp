#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Teams : public testing::Test, protected Folder {
 protected:
  Teams() {
    write("a.txt", "m;a 2\n");
    write("b.txt", "m;b 3\n");
    write("base.yaml",
          "readers: [auto]\nfilters: [hide: ^x]\nwriters:\n- folded:\n    id: out\n    filters: [max_depth: "
          "2]\n    path: out/${input.stem}.folded\n");
  }

  [[nodiscard]] std::string updated(const std::string& yaml) const {
    write("p.yaml", yaml);
    const Exit exit = shell("stackpipe test --update p.yaml && stackpipe test p.yaml");
    return exit.status == 0 ? read("p.yaml") : exit.err + exit.out;
  }

  [[nodiscard]] std::string through(const std::string& preset, const std::string& input) const {
    return shell("stackpipe run " + preset, input).out;
  }
};

TEST_F(Teams, EachGoesOnAfterABadInput) {
  write("bad.txt", "");
  const Exit exit =
      shell("stackpipe run base.yaml --each bad.txt '[ab].txt' gone.txt --report 'out/${input.stem}.json'");
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, testing::EndsWith("4 runs, 2 failed\nFAILED   bad.txt\nFAILED   gone.txt\n"));
  EXPECT_EQ(shell("ls out; cat out/*.folded").out, "a.folded\na.json\nb.folded\nb.json\nm;a 2\nm;b 3\n");
}

TEST_F(Teams, EachRefusesRunsThatWouldWriteOnePath) {
  write("a.log", "m 1\n");
  for (const std::string arguments :
       {"a.txt a.log", "a.txt b.txt --set out.path=-", "a.txt b.txt --report r.json",
        "a.txt b.txt --set 'out.path=${input.stem}/../b.txt'"}) {
    const Exit exit = shell("stackpipe run base.yaml --each " + arguments);
    EXPECT_EQ(exit.status, 2) << arguments;
    EXPECT_THAT(exit.err, HasSubstr(" as well"));
  }
  EXPECT_THAT(names(), ElementsAre("a.log", "a.txt", "b.txt", "base.yaml"));
}

TEST_F(Teams, CheckReadsNoInputAndGoesThroughAllFiles) {
  write("good.yaml", "{extends: base.yaml, readers: [perf: missing], filters: [exec: [rm, a.txt]]}");
  write("clash.yaml", "{extends: base.yaml, writers: [folded: base.yaml]}");
  const Exit exit = shell("stackpipe check clash.yaml good.yaml");
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, AllOf(HasSubstr("clash.yaml:1:40: base.yaml is the pipeline as well"),
                              HasSubstr("ok       good.yaml")));
}

TEST_F(Teams, TestShowsTheDifferenceAndWritesNoOutput) {
  write("p.yaml",
        "extends: base.yaml\ntests:\n- {name: good, input: 'm;x;a;b 1', expect: 'm;a  1.0', writer: out}\n- "
        "{input_file: a.txt, expect: 'm;a 3'}\n");
  const Exit exit = shell("stackpipe test p.yaml");
  EXPECT_EQ(exit.status, 1);
  EXPECT_EQ(
      exit.out,
      "ok       p.yaml: good\nFAILED   p.yaml: test 2\n         - m;a 3\n         + m;a 2\n"
      "         1 of 1 stack differs (- expected, + got); the total is 2 and not 3\n2 tests, 1 failed\n");
  EXPECT_THAT(names(), ElementsAre("a.txt", "b.txt", "base.yaml", "p.yaml"));
  EXPECT_EQ(shell("stackpipe test base.yaml").status, 2);
}

TEST_F(Teams, UpdateChangesNothingElse) {
  const std::string start =
      "\xEF\xBB\xBF"
      "extends: base.yaml # why\ntests:\n";
  const std::string before = start +
                             "  - expect: |\n      old 1\n\n      older 2\n\n    # note\n    input: a;x 1\n  "
                             "- input: |\n      b 1\n      c;d 2\n\n  - {input: e 1, expect: 'it''s'}\n";
  const std::string after =
      start +
      "  - expect: |\n      a 1\n\n    # note\n    input: a;x 1\n  - input: |\n      b 1\n      c;d 2\n    "
      "expect: |\n      b 1\n      c;d 2\n\n  - {input: e 1, expect: \"e 1\\n\"}\n";
  EXPECT_EQ(updated(before), after);
  EXPECT_EQ(updated(replaced(before, "\n", "\r\n")), replaced(after, "\n", "\r\n"));
  EXPECT_EQ(updated(R"({"tests": [{"input": "a 1"}]})"),
            R"({"tests": [{"expect": "a 1\n", "input": "a 1"}]})");
  EXPECT_THAT(updated("x-: &t {input: a 1, expect: b 1}\ntests: [*t]"),
              HasSubstr("give them an expect_file"));
  EXPECT_EQ(updated("tests:\n- input: a 1\n  expect: a 2 # why\n"),
            "tests:\n- input: a 1\n  expect: | # why\n    a 1\n");
  EXPECT_THAT(updated("filters: [hide: b]\ntests: [{input_file: b.txt, expect_file: b.txt}]"),
              HasSubstr("is an input as well"));
  EXPECT_THAT(updated("tests: [{input_file: b.txt, expect_file: new/b.expected}]"), StartsWith("tests:"));
  EXPECT_EQ(read("new/b.expected"), "m;b 3\n");
}

TEST_F(Teams, InitWritesAPipelineThatFitsAndRuns) {
  for (const auto& [file, lines] :
       std::map<std::string, std::string>{{"perf/node.perf", "extends: node\n"},
                                          {"perf/dwarf-inline.perf", "extends: cpp\n"},
                                          {"folded/py-spy.folded", "extends: python\n"},
                                          {"pprof/cpu.raw.txt", "extends: go\n"},
                                          {"events/clang-time-trace.json", "path: out/trace.json\n"}}) {
    write("in", data(file));
    EXPECT_EQ(shell("rm -f p.yaml; stackpipe init in -o p.yaml && stackpipe run p.yaml").status, 0) << file;
    EXPECT_THAT(read("p.yaml"), HasSubstr(lines));
  }
  EXPECT_EQ(shell("stackpipe init -o p.yaml").status, 2);
  EXPECT_EQ(shell("stackpipe init | stackpipe run - a.txt").status, 0);
}

TEST_F(Teams, PresetsMakeNamesComparable) {
  EXPECT_EQ(through("cpp",
                    "_start;__libc_start_main;main;std::function<void "
                    "()>::operator();_ZN1a1bEv;f[abi:cxx11].isra.0 1\n"),
            "main;a::b;f 1\n");
  EXPECT_EQ(through("go", "runtime.goexit;main.run.gowrap1;slices.Sort[go.shape.int] 1\n"),
            "slices.Sort[...] 1\n");
  EXPECT_EQ(through("python",
                    "thread (12): io;_bootstrap (threading.py:9);f "
                    "(/v/lib/python3.11/site-packages/a/b.py:3) 1\nthread (13): io;f (a/b.py:4) 1\n"),
            "thread: io;f (a/b.py) 2\n");
  EXPECT_EQ(through("node", "JS:* a.js:4:57 1\nJS:~ a.js:90:2 1\n"), "JS: a.js:4:57 1\nJS: a.js:90:2 1\n");
  EXPECT_EQ(through("java", "/lib/libjvm.so;I2C/C2I adapters;LBusy:::main;a/B::c 1\n"),
            "/lib/libjvm.so;I2C/C2I adapters;Busy.main;a.B.c 1\n");
  EXPECT_EQ(through("node", "Builtins_JSEntry;JS:*fib app.js:8:13 1\nLazyCompile:~fib app.js:8 1\n"),
            "JS:fib app.js 2\n");
  EXPECT_EQ(through("java", "call_stub;a/b/C:.run_[j] 1\na/b/C.run_[i] 1\nInterpreter;a.b.C.run 1\n"),
            "a.b.C.run 3\n");
  EXPECT_THAT(through("timeline", "m;a 2\nm 1\nm;a 2\nm;b 1\n"),
              AllOf(HasSubstr(R"("a")"), Not(HasSubstr(R"("b")"))));
}

TEST_F(Teams, PresetsKeepEverySampleOfRealRecordings) {
  for (const auto& [preset, file] : std::map<std::string, std::string>{{"cpp", "perf/dwarf-inline.perf"},
                                                                       {"node", "perf/node.perf"},
                                                                       {"python", "folded/py-spy.folded"},
                                                                       {"go", "pprof/cpu.raw.txt"}}) {
    const Exit exit = shell("stackpipe run -q " + preset, data(file));
    EXPECT_EQ(total_of(exit.out), total_of(fold(data(file))));
    EXPECT_LT(exit.out.size(), fold(data(file)).size());
    EXPECT_EQ(exit.err, "");
  }
}

}  // namespace
}  // namespace stackpipe::test
