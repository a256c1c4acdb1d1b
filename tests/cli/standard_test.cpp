// What a team can add to an inherited pipeline, and what it cannot take away.

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Standard : public testing::Test, protected Folder {
 protected:
  Standard() {
    write("in", "m;a 3\nm;b 1\n");
    write("base.yaml", R"(vars: {most: 80%, name: x, open: }
readers: [folded: in]
filters: [hide: {id: logs, match: log, locked: true, optional: true}]
writers:
  - budget:
      id: gate
      locked: true
      path: ${name}.txt
      rules: [{match: a, total: '${most}'}]
      filters: [max_depth: {id: deep, depth: 9}]
  - folded: {id: out, path: out, filters: [max_depth: {id: own, depth: 9, locked: true}]}
)");
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): often only the files that it leaves matter.
  Exit run(const std::string& yaml, const std::string& flags = "",
           const std::string& base = "base.yaml") const {
    write("team.yaml", "extends: " + base + "\n" + yaml + "\n");
    return shell("stackpipe run -q team.yaml " + flags);
  }
};

TEST_F(Standard, AddKeepsWhatIsInherited) {
  write("more", "m;c 4\n");
  write("old", "m;a 1\n");
  write("older", "m;a 1\n");
  const Exit exit =
      run("add: {readers: [folded: more], baseline: [folded: {path: [old, older]}], writers: [folded]}");
  EXPECT_EQ(exit.out, "m;a 2 3\nm;b 0 1\nm;c 0 4\n");
  EXPECT_EQ(read("out"), exit.out);
  EXPECT_THAT(read("x.txt"), StartsWith("ok"));
}

TEST_F(Standard, AddedWritersTakeThePlaceOfAPresets) {
  EXPECT_EQ(run("add: {readers: [folded: in], writers: [folded: out]}", "", "go").out, "");
  EXPECT_EQ(read("out"), read("in"));
}

TEST_F(Standard, RulesCanBeAddedToALockedBudget) {
  EXPECT_EQ(run("add: {gate: {rules: [{match: b, total: 10%}]}}").status, 3);
  EXPECT_THAT(read("x.txt"), AllOf(StartsWith("ok    'a'"), HasSubstr("OVER  'b'")));
}

TEST_F(Standard, AddedRulesDoNotWidenALockedRulesInterval) {
  shell("for n in 90 100 110; do echo \"a $n\" > old$n; echo \"a $((n + 40))\" > new$n; done");
  write("gate.yaml",
        "readers: [folded: new*]\nbaseline: [folded: old*]\n"
        "writers: [budget: {id: gate, locked: true, compare: runs, rules: [{match: a, increase: 10%}]}]");
  const std::string alone = run("", "", "gate.yaml").out;
  EXPECT_THAT(alone, StartsWith("OVER"));
  EXPECT_THAT(
      run("add: {gate: {rules: [" + repeated("{match: a, increase: 900%},", 50) + "]}}", "", "gate.yaml").out,
      StartsWith(alone));
  EXPECT_THAT(shell("stackpipe check --print team.yaml | stackpipe run -").out, StartsWith(alone));
}

TEST_F(Standard, ALaterFileCannotTouchWhatIsLocked) {
  for (const char* yaml :
       {"writers: [folded]", "writers:", "change: {gate: off}", "change: {gate: {locked: false}}",
        "change: {gate: {rules: [{match: a, total: 99%}]}}", "change: {gate: {path: /dev/null}}",
        "change: {gate: {filters: [ignore: a]}}", "change: {deep: {depth: 1}}", "change: {logs: off}",
        "change: {own: off}", "change: {out: off}", "change: {out: {filters: []}}", "vars: {most: 99%}"}) {
    const Exit exit = run(yaml);
    EXPECT_EQ(exit.status, 2) << yaml;
    EXPECT_THAT(exit.err, AllOf(StartsWith("stackpipe: team.yaml:2:"), HasSubstr("locked at base.yaml:")))
        << yaml;
  }
  write("other.yaml", "writers: [top]");
  EXPECT_THAT(run("", "", "[base.yaml, other.yaml]").err,
              StartsWith("stackpipe: other.yaml:1:1: this replaces budget 'gate'"));
}

TEST_F(Standard, NorCanTheCommandLine) {
  for (const char* flag :
       {"--set gate.enabled=false", "--set gate.locked=false", "--set 'writers=[top]'", "--set writers.0=top",
        "--set writers.0.compare=share", "--set writers.0.filters.0.depth=1", "--set deep.depth=1",
        "--set 'filters=[]'", "--set 'out.filters=[]'", "--set writers.1=top", "--set out.enabled=no",
        "--var most=99%"}) {
    const Exit exit = run("", flag);
    EXPECT_EQ(exit.status, 2) << flag;
    EXPECT_THAT(exit.err, HasSubstr("locked at base.yaml:")) << flag;
  }
}

TEST_F(Standard, NorCanTheEnvironmentWhereThereIsADefault) {
  write("env.yaml",
        "readers: [folded: in]\nwriters: [budget: {locked: true, rules: [{match: a, total: "
        "'${env.MOST:-9%}'}]}]");
  EXPECT_EQ(shell("stackpipe run env.yaml --allow-env MOST").status, 3);
  EXPECT_THAT(shell("MOST=99% stackpipe run env.yaml --allow-env MOST").err,
              HasSubstr("it gives '99%' in place of '9%'"));
  EXPECT_THAT(shell("stackpipe check env.yaml --allow-env MOST").err,
              HasSubstr("  locks   budget at env.yaml:2:11\n"));
}

TEST_F(Standard, ALockLeavesOpenWhatItsAuthorDid) {
  EXPECT_EQ(run("vars: {name: mine, most: 80%}\nchange: {out: {root: none}}").status, 0);
  EXPECT_THAT(read("mine.txt"), StartsWith("ok"));
  write("open.yaml",
        "vars: {most: }\nreaders: [folded: in]\nwriters: [budget: {locked: yes, rules: [{match: a, total: "
        "'${most}'}]}]");
  EXPECT_EQ(run("vars: {most: 50%}", "", "open.yaml").status, 3);
}

TEST_F(Standard, AnInheritedBudgetIsDroppedOnlyByItsId) {
  write(
      "loose.yaml",
      "readers: [folded: in]\nwriters: [top, budget: {id: gate, path: x, rules: [{match: a, total: 90%}]}]");
  const Exit dropped = run("writers: [top]", "", "loose.yaml");
  EXPECT_EQ(dropped.status, 2);
  EXPECT_THAT(dropped.err, HasSubstr("would drop the inherited budget at loose.yaml:2:16"));
  EXPECT_EQ(run("change: {gate: off}", "", "loose.yaml").status, 0);
  EXPECT_EQ(run("change: {gate: {format: junit}}", "", "loose.yaml").err, "");
  EXPECT_EQ(shell("stackpipe top -q --pipeline team.yaml").err, "");
}

TEST_F(Standard, AnOptionalFilterNeedNotMatch) {
  EXPECT_EQ(run("").err, "");
  EXPECT_THAT(run("filters: [hide: log]").err, HasSubstr("matches nothing"));
  EXPECT_EQ(run("filters: [{hide: log, optional: yes}]").err, "");
}

TEST_F(Standard, MistakesAreNamed) {
  for (const auto& [yaml, message] : std::map<std::string, std::string>{
           {"add: [top]", "add is a map"},
           {"add: {writer: [top]}", "did you mean 'writers'?"},
           {"add: {gate: [{match: a}]}", "give its id and the option"},
           {"add: {gat: {rules: []}}", "did you mean 'gate'?"},
           {"add: {gate: {rule: []}}", "did you mean 'rules'?"},
           {"add: {writers: [top: {optional: true}]}", "top has no option 'optional'"},
           {"filters: [smooth: {optional: maybe}]", "optional must be"},
           {"filters: [smooth: {locked: '${name}'}]", "locked must be true or false"}})
    EXPECT_THAT(run(yaml).err, HasSubstr(message)) << yaml;
}

TEST_F(Standard, RunTakesABaselineAndOutputs) {
  write("old", "m;a 1\n");
  EXPECT_EQ(run("baseline: [folded: x, folded: in]", "--baseline old -o both.folded -o top.csv").status, 0);
  EXPECT_EQ(read("both.folded"), "m;a 1 3\nm;b 0 1\n");
  EXPECT_THAT(names(),
              AllOf(testing::Contains("top.csv"), testing::Contains("x.txt"), Not(testing::Contains("out"))));
  EXPECT_THAT(run("", "-o what").err, HasSubstr("the ending names no format"));
  const Exit preset = shell("stackpipe run go in -o a.svg -o b.svg && ls *.svg");
  EXPECT_EQ(preset.out, "a.svg\nb.svg\n");
}

TEST_F(Standard, ABaselineGlobThatTheShellHasExpandedIsRefused) {
  shell("mkdir old; cp in old/1; cp in old/2");
  for (const char* flags : {"in --baseline old/*", "--baseline old/* in"})
    EXPECT_THAT(run("", flags).err, HasSubstr("quote its glob")) << flags;
  for (const char* flags : {"--baseline old/1 in", "--baseline 'old/*' in", "in old/2 --baseline old/1"})
    EXPECT_EQ(run("", flags).status, 0) << flags;
}

TEST_F(Standard, CommandsBorrowAPipelinesReaderAndFilters) {
  write("log", "m;log;a 5\n");
  run("baseline: [folded: log]\nadd: {readers: [folded: log]}\nfilters: [hide: ^m$]");
  shell("rm out x.txt");
  EXPECT_EQ(shell("stackpipe convert --pipeline team.yaml").out, "a 8\nb 1\n");
  EXPECT_EQ(shell("stackpipe convert --pipeline team.yaml in --filter ignore=b").out, "a 3\n");
  EXPECT_EQ(shell("stackpipe diff --pipeline team.yaml log in").out, "a 5 3\nb 0 1\n");
  EXPECT_THAT(shell("stackpipe top --pipeline team.yaml log --format csv").out, HasSubstr("\n\"a\",5,1,"));
  EXPECT_EQ(shell("stackpipe convert --pipeline go", "runtime.main;f 1\n").out, "f 1\n");
  EXPECT_THAT(names(), Not(testing::Contains("x.txt")));
}

}  // namespace
}  // namespace stackpipe::test
