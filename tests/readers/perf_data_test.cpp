// These record a program of their own, and are skipped where perf may not run.
#include "core/text/strings.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class PerfData : public testing::Test {
 protected:
  /// False if perf refuses.
  [[nodiscard]] bool record(const std::string& flags,
                            const std::string& compiler_flags = "-fno-omit-frame-pointer") const {
    folder.write("deep.c", R"(#include <signal.h>
#include <unistd.h>
volatile long sum;
static inline __attribute__((always_inline)) void count(void) { for (long i = 0; i < 40000000; ++i) sum += i; }
__attribute__((noinline)) void spin(void) { count(); }
__attribute__((noinline)) void down(int n) { n > 0 ? down(n - 1) : spin(); ++sum; }
void handle(int signal) { spin(); sum += signal; }
int main(void) { usleep(50000); down(200); signal(SIGUSR1, handle); raise(SIGUSR1); })");
    return folder
               .shell(fmt::format(
                   "cc -O1 -g {} deep.c -o deep && env -i PATH=\"$PATH\" perf record -q -N {} ./deep",
                   compiler_flags, flags))
               .status == 0;
  }

  [[nodiscard]] std::string stacks(const std::string& reader = "", const std::string& writer = "") const {
    return folder
        .shell(fmt::format("HOME=$PWD stackpipe convert perf.data --from 'auto={{{}}}' --to 'folded={{{}}}'",
                           reader, writer))
        .out;
  }

  const Folder folder;
};

TEST_F(PerfData, KeepsDeepStacksInTheirOrderWhateverTheUsersSettings) {
  if (!record("-e cpu-clock:u -F 499 --call-graph dwarf,16384", "-fomit-frame-pointer"))
    GTEST_SKIP() << "perf may not record here";
  folder.write(".perfconfig", "[call-graph]\norder = caller\n");
  for (const std::string via : {"via: stackpipe", "via: perf"}) {
    EXPECT_THAT(stacks(via), HasSubstr(";main;" + repeated("down;", 201) + "spin;count ")) << via;
    EXPECT_THAT(stacks(via + ", inline: false"), HasSubstr("down;spin ")) << via;
  }
  EXPECT_THAT(stacks(), testing::ContainsRegex(";main;[^\n]*raise;[^\n]*;handle;spin;count "));
}

TEST_F(PerfData, HasTheStacksThatPerfScriptPrints) {
  // The callers of the C library's code come from a frame pointer that it does not keep.
  const auto in_spin = [&](const std::string& reader) {
    std::string lines;
    const std::string all = stacks(reader);
    for (std::string_view rest = all; !rest.empty();) {
      const std::string_view line = take_until(rest, '\n');
      if (contains(line, ";spin ")) lines.append(line) += '\n';
    }
    return lines;
  };
  for (const std::string flags : {"-g", "-g -z", ""}) {
    if (!record("-e cpu-clock:u -F 499 " + flags)) GTEST_SKIP() << "perf may not record here";
    EXPECT_THAT(in_spin(""), HasSubstr(flags.empty() ? "deep;spin " : repeated("down;", 100) + "spin "))
        << flags;
    EXPECT_EQ(in_spin(""), in_spin("via: perf")) << flags;
    EXPECT_EQ(total_of(stacks()), total_of(stacks("via: perf"))) << flags;
  }
}

TEST_F(PerfData, StopsUnwindingWhereOnlyTheDebugFileIsAtHand) {
  if (!record("-e cpu-clock:u -F 499 --call-graph dwarf", "-fomit-frame-pointer"))
    GTEST_SKIP() << "perf may not record here";
  folder.shell("mkdir kept; objcopy --only-keep-debug deep kept/deep.debug; rm deep");
  const std::string found = stacks("symbol_path: kept, inline: false");
  EXPECT_THAT(found, HasSubstr("deep;[truncated];spin "));
  EXPECT_THAT(found, Not(testing::ContainsRegex("[^]];spin ")));
}

TEST_F(PerfData, DoesNotTakeTheBuildIdOfAFileThatCameDuringTheRecording) {
  folder.write("old.c", "volatile long sum; int main(void) { while (++sum < 100000000) {} }");
  folder.write("new.c",
               "volatile long sum; void impostor(void) { while (++sum < 100000000) {} } int main(void) { "
               "impostor(); }");
  if (folder
          .shell("cc old.c -o app && cc new.c -o next && env -i PATH=\"$PATH\" perf record -q -N -e "
                 "cpu-clock:u sh -c './app; mv next app; sleep 0.1'")
          .status != 0)
    GTEST_SKIP() << "perf may not record here";
  EXPECT_THAT(stacks(), AllOf(HasSubstr("app;[app] "), Not(HasSubstr("impostor"))));
}

TEST_F(PerfData, EndsAGoStackWhereTheRuntimeSwitchesStacks) {
  // Go's functions have unwind rules that lead on into whatever is on the stack.
  const std::string like_go = "-fomit-frame-pointer -include go.h";
  folder.write(
      "go.h",
      R"(void down(int) __asm__("runtime.systemstack"); __asm__(".pushsection .gopclntab, \"a\"; .byte 1; .popsection");)");
  if (!record("-e cpu-clock:u -F 499 --call-graph dwarf", like_go))
    GTEST_SKIP() << "perf may not record here";
  EXPECT_THAT(stacks("inline: false"), HasSubstr("deep;[truncated];runtime.systemstack;spin "));
}

TEST_F(PerfData, KeepsTheCallChainsOfATracepoint) {
  if (!record("-g -e sched:sched_switch")) GTEST_SKIP() << "perf may not record tracepoints here";
  for (const std::string via : {"via: stackpipe", "via: perf"})
    EXPECT_THAT(stacks(via), AllOf(HasSubstr("nanosleep"), Not(HasSubstr("[empty]")))) << via;
}

TEST_F(PerfData, SaysWhereAThreadWaited) {
  if (!record("-g -e context-switches/period=1/k --switch-events"))
    GTEST_SKIP() << "perf may not record the kernel here";
  const std::string asleep =
      folder
          .shell(
              "stackpipe convert perf.data --filter 'select={label: state, value: blocked}' "
              "--to 'folded={metric: off-cpu}'")
          .out;
  EXPECT_GT(total_of(asleep), 40'000'000);
  EXPECT_THAT(asleep, HasSubstr("nanosleep"));
}

TEST_F(PerfData, KeepsAddressesToSymbolizeLater) {
  if (!record("-e cpu-clock:u -F 499 -g")) GTEST_SKIP() << "perf may not record here";
  const std::uint64_t in_spin = self_of(stacks(), "spin");
  folder.shell("mkdir kept; mv deep kept; HOME=$PWD stackpipe convert perf.data -o cpu.pb.gz");
  EXPECT_EQ(self_of(stacks(), "spin"), 0);
  EXPECT_EQ(self_of(stacks("symbol_path: kept"), "spin"), in_spin);
  EXPECT_EQ(
      self_of(
          folder.shell("stackpipe convert cpu.pb.gz --filter 'symbolize={symbol_path: kept, inline: false}'")
              .out,
          "spin"),
      in_spin);
}

TEST_F(PerfData, AConfinedRunReadsNoBinaryOutsideItsFolders) {
  if (!record("-e cpu-clock:u -F 499 -g")) GTEST_SKIP() << "perf may not record here";
  const Folder::Exit outside =
      folder.shell("mkdir in; cp perf.data in; stackpipe convert in/perf.data --confine in");
  EXPECT_EQ(self_of(outside.out, "spin"), 0);
  EXPECT_THAT(outside.err, HasSubstr("outside the folders of --confine"));
  EXPECT_GT(self_of(folder.shell("stackpipe convert in/perf.data --confine .").out, "spin"), 0);
}

TEST_F(PerfData, GoesThroughPerfWithTheUsersBuildIdFolder) {
  folder.write("perf.data", "PERFILE2....");
  folder.write(
      "perf",
      "#!/bin/sh\n[ $1 = config ] && exec echo buildid.dir=/ids\necho \"$PERF_CONFIG $*\" >&2; exit 1");
  EXPECT_THAT(
      folder.shell("chmod +x perf; PATH=$PWD:$PATH stackpipe convert perf.data --from 'perf={via: perf}'")
          .err,
      HasSubstr("/dev/null --buildid-dir /ids script"));
}

}  // namespace
}  // namespace stackpipe::test
