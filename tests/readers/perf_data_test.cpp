// These record a program of their own, and are skipped where perf may not run.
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
  for (const std::string flags : {"-g", "-g -z", ""}) {
    if (!record("-e cpu-clock:u -F 499 " + flags)) GTEST_SKIP() << "perf may not record here";
    EXPECT_GT(self_of(stacks(), "spin"), 0);
    EXPECT_EQ(self_of(stacks(), "spin"), self_of(stacks("via: perf"), "spin")) << flags;
    EXPECT_EQ(total_of(stacks()), total_of(stacks("via: perf"))) << flags;
  }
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
