// These record a program of their own, and are skipped where perf may not run.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class PerfData : public testing::Test {
 protected:
  /// False if perf refuses.
  [[nodiscard]] bool record(const std::string& flags) const {
    folder.write("deep.c", R"(#include <unistd.h>
volatile long sum;
__attribute__((noinline)) void spin(void) { for (long i = 0; i < 50000000; ++i) sum += i; }
__attribute__((noinline)) void down(int n) { n > 0 ? down(n - 1) : spin(); ++sum; }
int main(void) { usleep(1000); down(200); })");
    return folder
               .shell(
                   "cc -O1 -g -fno-omit-frame-pointer deep.c -o deep && env -i PATH=\"$PATH\" perf record -q "
                   "-N " +
                   flags + " ./deep")
               .status == 0;
  }

  const Folder folder;
};

TEST_F(PerfData, KeepsDeepStacksInTheirOrderWhateverTheUsersSettings) {
  if (!record("-e cpu-clock:u -F 499 --call-graph dwarf,16384")) GTEST_SKIP() << "perf may not record here";
  folder.write(".perfconfig", "[call-graph]\norder = caller\n");
  EXPECT_THAT(folder.shell("HOME=$PWD stackpipe convert perf.data").out,
              HasSubstr(";main;" + repeated("down;", 201) + "spin "));
}

TEST_F(PerfData, KeepsTheCallChainsOfATracepoint) {
  if (!record("-g -e sched:sched_switch")) GTEST_SKIP() << "perf may not record tracepoints here";
  EXPECT_THAT(folder.shell("stackpipe convert perf.data").out,
              AllOf(HasSubstr("nanosleep"), Not(HasSubstr("[empty]"))));
}

TEST_F(PerfData, IsReadWithTheUsersBuildIdFolder) {
  folder.write("perf.data", "PERFILE2....");
  folder.write(
      "perf",
      "#!/bin/sh\n[ $1 = config ] && exec echo buildid.dir=/ids\necho \"$PERF_CONFIG $*\" >&2; exit 1");
  EXPECT_THAT(folder.shell("chmod +x perf; PATH=$PWD:$PATH stackpipe convert perf.data").err,
              HasSubstr("/dev/null --buildid-dir /ids script"));
}

}  // namespace
}  // namespace stackpipe::test
