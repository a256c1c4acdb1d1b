#include "stackpipe/run.hpp"

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(Library, RunsAPipeline) {
  const Folder folder;
  folder.write("in", "m;a 2\noops\nm;b 1\n");
  folder.write("p.yaml", "plugins: [gpu_memory]\nreaders: [auto]\nwriters: [folded]\n");
  const RunResult result =
      run_file(folder.path("p.yaml"),
               {.inputs = {folder.path("in")}, .settings = {"writers.0.path=" + folder.path("out")}});
  EXPECT_EQ(folder.read("out"), "m;a 2\nm;b 1\n");
  EXPECT_EQ(result.samples, 3);
  EXPECT_EQ(result.skipped_lines, 1);
}

TEST(Library, ThrowsWithTheProgramsExitStatus) {
  const auto status_of = [](const std::string& yaml) {
    try {
      run_yaml(yaml);
    } catch (const Error& error) {
      return error.exit_status();
    }
    return 0;
  };
  EXPECT_EQ(status_of("{readers: [auto: /dev/null], writers: [folded]}"), 1);
  EXPECT_EQ(status_of("{readers: [exec: {command: ['true']}], writers: [folded]}"), 2);
}

TEST(Library, ConfinesARun) {
  const Folder folder;
  std::string out;
  const InProcess own{.inputs = {{"mine", "m 1\n"}},
                      .outputs = {{"-", &out}},
                      .confine = {folder.path()},
                      .allow_env = {"NO_SUCH"}};
  run_yaml("{readers: [folded: mine], writers: [folded: '${env.NO_SUCH:--}']}", {}, own);
  EXPECT_EQ(out, "m 1\n");
  for (const char* yaml : {"{readers: [folded: mine, folded: /etc/passwd], writers: [folded]}",
                           "{readers: [folded: mine], writers: [folded, top: '${env.HOME}']}"})
    EXPECT_THAT([&] { run_yaml(yaml, {}, own); },
                testing::ThrowsMessage<Error>(testing::ContainsRegex("confine|allow-env")))
        << yaml;
}

}  // namespace
}  // namespace stackpipe::test
