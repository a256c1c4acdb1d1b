// What users have stored or built must work in every later version. Never change the files under
// data/promised.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string promised = SOURCE_DIR "/tests/data/promised/";

TEST(Promises, APipelineOfVersion1Runs) {
  EXPECT_EQ(Folder().shell("stackpipe run '" + promised + "version1.yaml' --var depth=3").out,
            "team=a;main;parse 5\nteam=a;main;work 2\n");
}

TEST(Promises, APartialResultOfVersion1OpensWhole) {
  const Outcome outcome = convert({.input = data("promised/version1.partial"), .to = "samples"});
  EXPECT_THAT(
      outcome.output,
      AllOf(
          HasSubstr(R"({"name":"cpu","unit":"ns","default":true})"), HasSubstr(R"("period":0.01,)"),
          HasSubstr(
              R"({"thread":{"name":"io","pid":1,"tid":2},"count":2,"weight":2.5,"labels":{"route":"/cart"},)"
              R"("stack":["main",{"name":"f","module":"app","file":"a.c","line":3,"kind":"jit","inlined":true}]})")));
  EXPECT_THAT(outcome.summary, HasSubstr("skipped  1 line\n         standard input:3:"));
}

TEST(Promises, ACheckpointOfVersion1Resumes) {
  const Folder folder;
  folder.write("a", R"({"ts":1,"stack":["main","f"],"thread":"io","labels":{"route":"/cart"}})"
                    "\nbad\n"
                    R"({"ts":2,"stack":["main"],"count":2})"
                    "\n");
  folder.write("b", R"({"ts":3,"stack":["main","f","g"]})"
                    "\n");
  folder.shell("touch -d @1000000000 a b");
  for (const std::string writer : {"folded", "chrome"}) {
    const std::string command = "stackpipe convert a b --to " + writer;
    folder.write("state", data("promised/version1-" + writer + ".checkpoint"));
    EXPECT_THAT(folder.shell(command + " -o out --checkpoint state").err,
                AllOf(HasSubstr("after 111 B of input"), HasSubstr("a:2: not valid JSON")));
    EXPECT_EQ(folder.read("out"), folder.shell(command).out);
  }
}

TEST(Promises, APluginKeepsANameThatALaterVersionBuildsIn) {
  Registry registry;
  for (const std::string name : {"later", "smooth"}) registry.add(FilterType{.about = {.name = name}});
  registry.add(FilterType{.about = {.name = "later", .plugin = "ours"}});
  EXPECT_EQ(registry.filters().find("later")->about.plugin, "ours");
  EXPECT_THAT(registry.filters().names(), ElementsAre("later", "smooth"));
  EXPECT_THROW(registry.add(FilterType{.about = {.name = "smooth", .plugin = "ours"}}), UsageError);
}

TEST(Promises, APluginOfTheFirstInterfaceLoadsAndPasses) {
  const Folder folder;
  ASSERT_EQ(
      folder.shell("cc -shared -fPIC -I '" + promised + "' '" + promised + "interface1.c' -o old.so").status,
      0);
  EXPECT_EQ(folder.shell("stackpipe convert --plugin old.so --from paths", "12\ta/b\n").out, "a;b 12\n");
  EXPECT_EQ(folder.shell("stackpipe plugin check old.so").status, 0);
}

}  // namespace
}  // namespace stackpipe::test
