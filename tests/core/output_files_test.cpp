#include "core/text/hash.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class OutputFiles : public testing::Test, protected Folder {
 protected:
  OutputFiles() {
    write("a", "m;a 1\n");
    write("b", "m;b 1\n");
  }
};

TEST_F(OutputFiles, RunsToOneOutputDoNotDisturbEachOther) {
  const Exit exit = shell(
      "run() { for i in $(seq 30); do stackpipe convert -q $1 -o 1.folded -o 2.folded; done; }; run a & run "
      "b & run a; wait");
  EXPECT_EQ(exit.err, "");
  EXPECT_THAT(read("1.folded"), testing::AnyOf("m;a 1\n", "m;b 1\n"));
  EXPECT_THAT(names(), ElementsAre("1.folded", "2.folded", "a", "b"));
}

TEST_F(OutputFiles, AStagedFileIsLeftToItsOwnerAndRemovedOnceAbandoned) {
  const std::string staged = fmt::format(".stackpipe-{:016x}", hash_text("out.folded"));
  write("out.folded", "old");
  write(staged, "theirs");
  EXPECT_EQ(shell("flock " + staged + " stackpipe convert -q a -o out.folded; cat out.folded " + staged).out,
            "m;a 1\ntheirs");
  shell("stackpipe convert -q b -o out.folded");
  EXPECT_THAT(names(), ElementsAre("a", "b", "out.folded"));
}

TEST_F(OutputFiles, ADescriptorIsWrittenAsItIs) {
  EXPECT_EQ(shell("exec 3>gone 4<gone; rm gone; stackpipe convert -q a -o /dev/fd/3; cat <&4").out,
            "m;a 1\n");
  EXPECT_THAT(names(), ElementsAre("a", "b"));
  EXPECT_EQ(shell("ln -s /dev/fd/3 link.folded; stackpipe convert -q a -o link.folded 3>>b; cat b").out,
            "m;b 1\nm;a 1\n");
  const Exit closed = shell("stackpipe convert a -o x.svg -o /dev/fd/3 3>&-");
  EXPECT_EQ(closed.status, 2);
  EXPECT_THAT(closed.err, HasSubstr("/dev/fd/3 is not open"));
}

TEST_F(OutputFiles, AListOfInputsIsNoOutput) {
  write("list.txt", "a\n");
  for (const std::string flag : {"-o", "--report", "--partial"})
    EXPECT_THAT(shell("stackpipe convert --inputs-from list.txt " + flag + " list.txt").err,
                HasSubstr("is the list of inputs as well"));
  EXPECT_EQ(read("list.txt"), "a\n");
}

TEST_F(OutputFiles, ACheckpointLeavesAnotherFileAtItsSpoolsPathAlone) {
  write("st.samples", "mine");
  const Exit exit = shell("stackpipe convert a -o out.folded --checkpoint st");
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("st.samples, and another file is there"));
  EXPECT_EQ(read("st.samples"), "mine");
}

TEST_F(OutputFiles, FoldedStacksOnATerminalHoldNoEscapeCodes) {
  write("coloured", "m;\x1B[2Jred 1\n");
  for (const std::string merge : {"true", "false"})
    EXPECT_THAT(shell("script -qec \"stackpipe convert -q coloured --to 'folded={merge: " + merge +
                      "}' 2>/dev/null\" /dev/null")
                    .out,
                HasSubstr("m;\\x1b[2Jred 1"));
  EXPECT_EQ(shell("stackpipe convert coloured").out, read("coloured"));
}

}  // namespace
}  // namespace stackpipe::test
