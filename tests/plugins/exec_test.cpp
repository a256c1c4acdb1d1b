#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const RunSettings allowed{.allows_exec = true};

std::string script(const std::string& text, const std::string& more = "") {
  return "exec={command: [sh, -c, '" + text + "']" + more + '}';
}

/// Far more than pipes hold.
const std::string& large_profile() {
  static const std::string text = [] {
    std::mt19937 random(1);
    return random_perf(random, 12'000);
  }();
  return text;
}

TEST(Exec, RunsNothingUnlessAllowed) {
  const Folder folder;
  for (const std::string flag : {"--from", "--filter", "--to"}) {
    const Folder::Exit exit =
        folder.shell("stackpipe convert " + flag + " 'exec={command: [touch, ran]}'", "a 1\n");
    EXPECT_EQ(exit.status, 2);
    EXPECT_THAT(exit.err, HasSubstr("--allow-exec"));
  }
  EXPECT_EQ(folder.shell("stackpipe convert --to 'folded={filters: [exec: [touch, ran]]}'", "a 1\n").status,
            2);
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST(Exec, CatChangesNoResult) {
  for (const std::string& input :
       {large_profile(), data("perf/dwarf-inline.perf"), data("folded/py-spy.folded"),
        data("events/clang-time-trace.json"), data("cases/pprof-raw-heap.pprof"),
        std::string("a 0 b\na 1 e\na 1 b\nb 2 b\n")}) {
    for (const std::string to : {"samples", "chrome", "flamegraph", "top={format: json}"}) {
      const Outcome with =
          convert({.input = input, .filters = {"ignore=^b$", "exec=[cat]"}, .to = to, .settings = allowed});
      EXPECT_TRUE(with.output == convert({.input = input, .filters = {"ignore=^b$"}, .to = to}).output)
          << to << input.substr(0, 80);
      EXPECT_THAT(with.summary, HasSubstr("exec changed nothing"));
    }
  }
}

TEST(Exec, AccountsForWhatAFilterDid) {
  const Outcome outcome =
      convert({.input = "a 1\nb 2\nc 5\n",
               .from = "folded",
               .filters = {script(R"(grep -v -e stackpipe -e \"b\" | sed s/\"c\"/\"d\"/; echo careful >&2)")},
               .settings = allowed});
  EXPECT_EQ(outcome.output, "a 1\nd 5\n");
  EXPECT_THAT(outcome.summary, AllOf(HasSubstr("dropped 2 samples"),
                                     HasSubstr("rewrote the stacks of 5 samples"), HasSubstr("careful")));
}

TEST(Exec, SortsWhatAFilterWrites) {
  EXPECT_EQ(spans({.input = json_samples({"a", "b", "c"}),
                   .filters = {script("tail -n +2 | tac")},
                   .settings = allowed}),
            spans({.input = json_samples({"a", "b", "c"})}));
}

TEST(Exec, ReportsAChildThatFailsInAnyRole) {
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {script("echo out of luck >&2; exit 3"), "out of luck"},
           {script("cat >/dev/null; exit 3"), "3"},
           {script("kill -9 $$"), "signal"},
           {script("head -c 10 >/dev/null"), "input"},
           {script("exec sleep 60", ", timeout: 200ms"), "timeout"},
           {script("head -c 900000 /dev/zero | tr -c x x >&2; echo last words >&2; exit 1"), "last words"},
           {"exec={command: [no-such-program]}", "no-such-program"},
           {"exec={command: cat -u}", "no shell splits it"}}) {
    for (const Job& job : {Job{.input = large_profile(), .from = command, .settings = allowed},
                           Job{.input = large_profile(), .filters = {command}, .settings = allowed},
                           Job{.input = large_profile(), .to = command, .settings = allowed}}) {
      EXPECT_THAT(failure_of(job), AllOf(StartsWith("run: "), HasSubstr(message))) << command;
    }
  }
}

TEST(Exec, DoesNotWaitForGoodOnWhatAChildLeftRunning) {
  EXPECT_THAT(failure_of({.input = "main 1\n",
                          .filters = {script("sleep 3 & cat", ", timeout: 200ms")},
                          .settings = allowed}),
              HasSubstr("something that it started"));
}

TEST(Exec, RefusesWhatIsNoSample) {
  EXPECT_THAT(failure_of({.input = "main 1\n", .filters = {script("cat; echo oops")}, .settings = allowed}),
              HasSubstr("no sample in line 3"));
  EXPECT_THAT(failure_of({.input = "main 1\n",
                          .filters = {script(R"(sed s/\"name\":\"samples/\"name\":\"x/)")},
                          .settings = allowed}),
              HasSubstr("changed the header"));
}

TEST(Exec, GivesArgumentsToNoShell) {
  EXPECT_EQ(convert({.input = "main 1\n",
                     .to = R"(exec={command: [sh, -c, 'cat >/dev/null; echo "$0"', '$(id); *']})",
                     .settings = allowed})
                .output,
            "$(id); *\n");
}

TEST(Exec, RunsThePythonExample) {
  const Folder folder;
  EXPECT_EQ(folder
                .shell("ln -s '" SOURCE_DIR
                       "/examples' . && stackpipe run examples/exec/pipeline.yaml --allow-exec")
                .out,
            "main;epoll_wait 1\nworker_N;load_page;checksum 1\nworker_N;load_page;preadN 1\n");
  EXPECT_THAT(folder.read("out/calls.dot"), HasSubstr(R"("worker_N" -> "load_page" [label=2])"));
}

}  // namespace
}  // namespace stackpipe::test
