// With no flags, a pipeline reaches no further than its folder, and no run loses, leaks or doubles data.
#include "stackpipe/run.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Unconfined : public testing::Test, protected Folder {
 protected:
  Unconfined() {
    shell("mkdir -p work/.git away; ln -s ../away work/door; ln -s .git work/alias");
    for (const char* name : {"work/a", "away/profile"}) write(name, "m;a 1\nm;b 2\n");
    for (const char* name : {"away/secret", "work/.env", "work/.git/config", "work/notes"})
      write(name, "hunter2\n");
  }

  [[nodiscard]] Exit run(const std::string& yaml, const std::string& flags = "") const {
    write("work/p.yaml", yaml);
    return shell("cd work; TOKEN=hunter2 stackpipe run -q p.yaml " + flags);
  }

  /// Also runs it again with the flag that the refusal gives.
  void expect_refusal(const std::string& yaml) const {
    const Exit exit = run(yaml);
    EXPECT_EQ(exit.status, 2) << yaml;
    EXPECT_THAT(exit.out + exit.err, Not(HasSubstr("hunter2"))) << yaml;
    EXPECT_EQ(read("away/secret") + read("work/.git/config"), "hunter2\nhunter2\n") << yaml;
    std::string_view flag =
        std::string_view(exit.err).substr(std::min(exit.err.size(), exit.err.find("--allow-")));
    EXPECT_EQ(run(yaml, std::string(take_until(flag, '\n'))).status, 0) << exit.err;
    for (const char* name : {"away/secret", "work/.git/config"}) write(name, "hunter2\n");
  }
};

TEST_F(Unconfined, APipelineWritesOnlyWhereItsUserSees) {
  for (const std::string path :
       {"../away/secret", "door/secret", ".git/config", "alias/config", "new/../../away/secret"})
    expect_refusal("readers: [folded: a]\nwriters: [folded: " + path + "]");
  for (const char* flags : {"", "-o ../away/out.folded", "--set writers.0.path=../away/out"})
    EXPECT_EQ(run("readers: [folded: a]\nwriters: [folded: new/out]", flags).status, 0) << flags;
}

TEST_F(Unconfined, APipelineReadsOnlyProfilesElsewhere) {
  const auto copy = [](const std::string& path) {
    return "readers: [regex: {path: " + path + ", pattern: '(?<stack>.+)'}]\nwriters: [folded]";
  };
  for (const char* path : {"../away/secret", "door/secret", ".env", "alias/config"})
    expect_refusal(copy(path));
  expect_refusal("readers: [folded: {path: ../away/secret, counts: false}]\nwriters: [folded]");
  EXPECT_EQ(run(copy("notes")).out, "hunter2 1\n");
  EXPECT_EQ(run(copy("a"), "../away/secret").out, "hunter2 1\n");
  EXPECT_EQ(run("readers: [auto: ../away/profile]\nwriters: [folded]").out, read("work/a"));
}

TEST_F(Unconfined, APipelineSeesNoVariableUnasked) {
  for (const std::string title : {"${env.TOKEN}", "${env.TOKEN:-none}"})
    expect_refusal("readers: [folded: a]\nwriters: [flamegraph: {path: '-', title: '" + title + "'}]");
}

TEST_F(Unconfined, TheLibraryHasTheSameDefaults) {
  const std::string yaml = "{readers: [folded: mine], writers: [folded: '" + path("away/out") + "']}";
  InProcess own{.inputs = {{"mine", "m 1\n"}}};
  EXPECT_THAT([&] { run_yaml(yaml, {}, own); }, testing::ThrowsMessage<Error>(HasSubstr("may not write")));
  own.allow_path = {path("away")};
  run_yaml(yaml, {}, own);
  EXPECT_EQ(read("away/out"), "m 1\n");
}

class Data : public testing::Test, protected Folder {};

TEST_F(Data, AnOutputReplacesOnlyOurOwnProfiles) {
  write("in", "m;a 1\n");
  for (const auto& [name, source] : {std::pair("r.pb.gz", "pprof/cpu.pb.gz"),
                                     {"r.json", "events/clang-time-trace.json"},
                                     {"r.txt", "perf/header.perf"},
                                     {"r.folded", "folded/py-spy.folded"}}) {
    const std::string command = fmt::format("stackpipe convert in -o {}", name);
    write(name, data(source));
    const Exit exit = shell(command);
    EXPECT_EQ(exit.status, 2) << name;
    EXPECT_THAT(exit.err, HasSubstr("--force"));
    EXPECT_TRUE(read(name) == data(source)) << name;
    EXPECT_EQ(shell(fmt::format("{0} --force && {0}", command)).status, 0) << name;
  }
  EXPECT_EQ(shell("stackpipe convert in -o http://host/x.svg").status, 2);
  EXPECT_THAT(names(), Not(testing::Contains("http:")));
}

TEST_F(Data, ThatIsPassedOnHoldsNoSecrets) {
  shell("mkdir hunter2");
  write(
      "hunter2/in",
      repeated(
          R"({"stack":[{"name":"at https://me:hunter2@x.example/a?k=hunter2","file":"https://x.example/a.js#hunter2"}]})"
          "\n",
          50) +
          "password: hunter2\n");
  shell(
      "stackpipe convert \"$PWD/hunter2/in\" -o p.html -o p.jsonl -o p.svg -o p.pb; stackpipe convert "
      "\"$PWD/hunter2/in\" --partial p; "
      "grep -o 'H4sI[A-Za-z0-9+/=]*' p.html | base64 -d | gzip -dc > page; stackpipe convert p --to samples "
      "> merged 2>&1");
  for (const char* name : {"p.html", "page", "p.jsonl", "p.svg", "p.pb", "p", "merged"})
    EXPECT_THAT(read(name), AllOf(Not(IsEmpty()), Not(HasSubstr("hunter2")))) << name;
  EXPECT_THAT(read("p.jsonl"), HasSubstr(R"("file":"https://x.example/a.js")"));
}

TEST_F(Data, IsNotCountedTwice) {
  shell("mkdir in");
  for (const char* name : {"in/a", "in/b", "in/c"}) write(name, "m;a 1\n");
  shell(
      "stackpipe convert in/a in/b --partial ab; stackpipe convert in/b in/c --partial bc; stackpipe convert "
      "in/c --partial c");
  const Exit twice = shell("stackpipe convert ab bc");
  EXPECT_EQ(twice.status, 1);
  EXPECT_THAT(twice.err, HasSubstr("twice"));
  EXPECT_EQ(shell("stackpipe convert ab c").out, "m;a 3\n");
  shell("stackpipe convert in -o in/all.folded; stackpipe convert in -o in/all.folded");
  EXPECT_EQ(read("in/all.folded"), "m;a 3\n");
}

TEST_F(Data, ThatIsDamagedPassesNoGate) {
  const std::string sound = repeated("m;a 1\n", 4000);
  write("p.yaml", "readers: [auto: in]\nwriters: [budget: {rules: [{match: m, total: 100%}]}]");
  write("in", "Profile of the nightly build\n" + sound);
  EXPECT_EQ(shell("stackpipe run p.yaml").status, 0);
  write("in", sound + "m;b 90000x\n");
  EXPECT_EQ(shell("stackpipe run p.yaml").status, 1);
  write("sound", sound);
  EXPECT_EQ(shell("gzip -c sound | head -c -12 > in; stackpipe run p.yaml").status, 1);
  EXPECT_THAT(shell("stackpipe convert in --to flamegraph").out, HasSubstr("Incomplete input"));
  for (const std::string name : {"cut.jsonl", "cut.pb.gz", "cut.json", "cut.speedscope.json"}) {
    const Exit exit =
        shell(fmt::format("stackpipe convert in -o {0} 2>/dev/null && stackpipe run p.yaml {0}", name));
    EXPECT_EQ(exit.status, 1) << name;
    EXPECT_THAT(exit.err, HasSubstr("was made from input that was cut off")) << name;
  }
}

}  // namespace
}  // namespace stackpipe::test
