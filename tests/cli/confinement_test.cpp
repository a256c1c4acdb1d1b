#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Confined : public testing::Test, protected Folder {
 protected:
  Confined() {
    shell(
        "mkdir in in2 away; ln -s ../away in/door; ln -s ../away/new in/dangling; ln -s ../away/secret "
        "in/link; ln -s loop in/loop");
    write("in/a", "m;a 1\n");
    write("away/secret", "top;secret 1\n");
  }

  [[nodiscard]] Exit run(const std::string& yaml, const std::string& flags = "",
                         const std::string& command = "run") const {
    write("in/p.yaml", yaml);
    return shell("KEY=k stackpipe " + command + " in/p.yaml --confine in " + flags);
  }

  void expect_refusal(const Exit& exit, const std::string& what) const {
    EXPECT_EQ(exit.status, 2) << what;
    EXPECT_THAT(exit.err, HasSubstr("--confine")) << what;
    EXPECT_EQ(shell("ls away; cat away/secret").out, "secret\ntop;secret 1\n") << what;
  }
};

TEST_F(Confined, WritesOnlyInside) {
  for (const std::string path : {"in/b", "in/new/deep/b", "in/../in/b", "-", "/dev/null"})
    EXPECT_EQ(run("readers: [folded: in/a]\nwriters: [folded: '" + path + "']").status, 0) << path;
  for (const std::string path :
       {"away/b", "in2/b", "in/../away/b", "in/door/b", "in/door/../b", "in/dangling", "in/link",
        "in/missing/../door/b", "in/loop", "~/.bashrc-of-nobody", "/dev/fd/2"}) {
    for (const char* command : {"run", "check"})
      expect_refusal(run("readers: [folded: in/a]\nwriters: [folded: '" + path + "']", "", command), path);
  }
  for (const std::string flag :
       {"--report away/r", "--partial away/p", "--checkpoint in/door/c", "--temp-dir away", "-o away/b.svg"})
    expect_refusal(run("readers: [folded: in/a]\nwriters: [folded]", flag), flag);
  EXPECT_EQ(run("readers: [folded: in/a]\nwriters: [folded: in2/b]", "--confine in2").status, 0);
}

TEST_F(Confined, ReadsOnlyInside) {
  for (const std::string yaml :
       {"readers: [folded: away/secret]", "readers: [folded: away/missing]", "readers: [folded: in/link]",
        "readers: [folded: in/l*k]", "readers: [folded: 'in/d*r/*']", "readers: [folded: 'in/{x}/secret']",
        "readers: [folded: in/a]\nbaseline: [folded: in/door]",
        "readers: [auto: {path: in/a, symbol_path: away}]",
        "readers: [folded: in/a]\nextends: ../away/secret", "readers: [folded: in/a]\nextends: link",
        "readers: [folded: in/a]\nadd: {writers: [html: {path: in/h, source_path: .}]}"})
    expect_refusal(run(yaml + "\nwriters: [folded]"), yaml);
  expect_refusal(run("readers: [folded]\nwriters: [folded]", "away/secret"), "INPUT");
  expect_refusal(
      run("readers: [folded]\nwriters: [folded: 'in/${input.stem}.out']", "--each in/a away/secret"),
      "--each");
  EXPECT_EQ(shell("ls in/*.out").out, "");
}

TEST_F(Confined, ShowsNoSourceFromOutside) {
  const std::string profile = R"({"ts": 1, "stack": [{"name": "f", "file": "away/secret", "line": 1}]})";
  EXPECT_THAT(shell("stackpipe top --list f", profile).out, HasSubstr("top;secret"));
  EXPECT_THAT(shell("stackpipe top --list f --confine in", profile).out,
              AllOf(HasSubstr("Lines of f"), Not(HasSubstr("top;secret"))));
}

TEST_F(Confined, SeesOnlyTheVariablesThatAreAllowed) {
  const std::string yaml =
      "readers: [folded: in/a]\nfilters: [rename: {match: a, to: '${env.KEY:-x}'}]\nwriters: [folded]";
  EXPECT_THAT(run(yaml).err,
              HasSubstr("in/p.yaml:2:34: a pipeline may not use the environment variable KEY"));
  EXPECT_EQ(run(yaml, "--allow-env KEY").out, "m;k 1\n");
  EXPECT_THAT(run("extends: ${env.KEY}").err, HasSubstr("add --allow-env KEY"));
}

TEST_F(Confined, RunsNoProgram) {
  expect_refusal(run("readers: [exec: {command: [touch, away/x]}]\nwriters: [folded]", "--allow-exec"),
                 "exec");
  write("in/perf.data", "PERFILE2....");
  expect_refusal(run("readers: [perf: {path: in/perf.data, via: perf}]\nwriters: [folded]"), "perf script");
}

TEST_F(Confined, TestsReadAndUpdateOnlyInside) {
  for (const std::string test :
       {"input_file: link", "input: a 1, expect_file: ../away/secret", "input: a 1, expect_file: dangling"})
    expect_refusal(run("tests: [{" + test + "}]", "--update", "test"), test);
  EXPECT_EQ(run("tests: [{input: a 1}, {input_file: a, expect_file: e}]", "--update", "test").status, 0);
  EXPECT_EQ(read("in/e"), "m;a 1\n");
  write("p.yaml", "tests: [{input: a 1}]");
  expect_refusal(shell("stackpipe test --update p.yaml --confine in"), "the pipeline");
}

TEST_F(Confined, CheckListsWhatAPipelineCanReach) {
  write("base.yaml", "readers: [auto: {path: [a, 'b*'], symbol_path: syms}]");
  write("p.yaml",
        "extends: ${env.BASE:-base.yaml}\nfilters: [exec: [mask, -x]]\nwriters: [top, folded: "
        "'${env.OUT:-o}']");
  EXPECT_THAT(
      shell("stackpipe check p.yaml --allow-env BASE --allow-env OUT").err,
      testing::EndsWith(
          "\n  extends base.yaml\n  reads   a\n  reads   b*\n  reads   syms\n  writes  standard output\n"
          "  writes  o\n  runs    mask -x\n  env     BASE\n  env     OUT\n"));
}

}  // namespace
}  // namespace stackpipe::test
