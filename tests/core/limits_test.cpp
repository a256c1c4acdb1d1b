#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

/// Past `limit` at `low`, the message has `place` and the option. At `high`, the input is read.
void expect_limit(const std::string& input, const std::string& limit, int low, int high,
                  const std::string& place = "in") {
  const Folder folder;
  folder.write("in", input);
  const std::string command = "stackpipe convert in -o out.folded --set limits." + limit + '=';
  const Folder::Exit refused = folder.shell(command + std::to_string(low));
  EXPECT_EQ(refused.status, 1) << input.substr(0, 60);
  EXPECT_THAT(refused.err, AllOf(HasSubstr(place + ':'), HasSubstr("limit of " + std::to_string(low)),
                                 HasSubstr("--set limits." + limit + "=N")));
  EXPECT_THAT(folder.names(), ElementsAre("in"));
  EXPECT_EQ(folder.shell(command + std::to_string(high)).status, 0) << input.substr(0, 60);
}

std::string cpuprofile_with(const std::string& member) {
  return R"({"nodes":[{"id":1,"callFrame":{"functionName":"f"}}],"samples":[1],"timeDeltas":[1],)" + member +
         '}';
}

TEST(Limits, OnALineOrRecord) {
  const std::string name(1'500'000, 'x');
  expect_limit("a;b 1\na;c 1\na;" + name + " 1\n", "record_mib", 1, 2, "in:3");
  expect_limit("a;" + name + " 1\n", "record_mib", 1, 2);
  expect_limit(R"([{"ph":"X","ts":0,"dur":1,"name":"a"},)"
               "\n"
               R"({"ph":"X","ts":0,"dur":1,"name":")" +
                   name + "\"}]",
               "record_mib", 1, 2);
  expect_limit(cpuprofile_with(R"("startTime":[)" + repeated("1,", 140'000) + "1]"), "record_mib", 1, 2);
  expect_limit(cpuprofile_with("\n\"x\":\"" + name + '"'), "record_mib", 1, 2);
}

TEST(Limits, OnDepth) {
  expect_limit("a;b 1\na;b;c;d 1\n", "depth", 3, 4, "in:2");
  expect_limit(repeated("f 1 b\n", 4) + repeated("f 2 e\n", 4), "depth", 3, 4);
  expect_limit(cpuprofile_with(R"("x":[[[[]]]])"), "json_depth", 4, 5, "in:1");
  expect_limit(R"({"ts":1,"stack":["a"],"x":[[[]]]})"
               "\n",
               "json_depth", 3, 4, "in:1");
}

TEST(Limits, OnJsonHoldAmongGoodRecordsToo) {
  const std::string event = R"({"ph":"X","ts":0,"dur":1,"name":"a")";
  expect_limit('[' + repeated(event + "},\n", 100) + event + R"(,"args":[[[]]]}])", "json_depth", 3, 4,
               "in:101");
}

TEST(Limits, OnWhatIsDistinct) {
  expect_limit("a;b 1\nc;d 1\n", "names", 3, 4);
  expect_limit("a;b 1\nb;a 1\n", "stacks", 3, 4, "in:2");
  expect_limit(R"({"stack":["a"],"weight":{"x":1,"y":2,"z":3}})"
               "\n",
               "metrics", 3, 4);
}

TEST(Limits, OnWhatIsHeldWhole) {
  const std::string large = "a;" + std::string(1'500'000, 'x') + " 1\n";
  expect_limit(fold(large, "folded", "pprof"), "whole_mib", 1, 2);
  expect_limit(Folder().shell("stackpipe convert --partial - | gzip", large).out, "whole_mib", 1, 2);
}

TEST(Limits, AreInheritedPrintedAndChecked) {
  const Folder folder;
  folder.write("base.yaml", "limits: {depth: 2, names: 70}\nreaders: [auto]\nwriters: [folded]\n");
  folder.write("p.yaml", "extends: base.yaml\nlimits: {names: 80}\n");
  EXPECT_THAT(folder.shell("stackpipe run p.yaml", "a;b;c 1\n").err, HasSubstr("limit of 2 frames"));
  EXPECT_THAT(folder.shell("stackpipe check --print p.yaml").out,
              HasSubstr("limits: {depth: 2, names: 80}\n"));
  EXPECT_THAT(folder.shell("stackpipe run p.yaml --set limits.deph=3").err,
              HasSubstr("did you mean 'depth'?"));
  EXPECT_THAT(folder.shell("stackpipe explain limits").out, HasSubstr("json_depth: a whole number"));
  EXPECT_EQ(folder.shell("stackpipe run p.yaml --set limits.depth=0").status, 2);
}

TEST(Limits, LeaveOutAFileOnlyIfItAloneIsPastThem) {
  const Folder folder;
  folder.write("a", "a;b 1\n");
  folder.write("b", "c;d;e 1\n");
  const std::string command = "stackpipe convert a b --from 'auto={max_unreadable: 50%}' --set limits.";
  EXPECT_EQ(folder.shell(command + "depth=2").out, "a;b 1\n");
  EXPECT_EQ(folder.shell(command + "stacks=4").status, 1);
}

TEST(Limits, DoNotCountLabelsThatNothingUses) {
  const Folder folder;
  std::string rows;
  for (int i = 0; i < 100; ++i)
    rows += fmt::format(R"({{"stack":["m"],"labels":{{"span":"s{}","route":"/"}}}})"
                        "\n",
                        i);
  const std::string command = "stackpipe convert --set limits.names=20 --filter group_by=";
  EXPECT_EQ(folder.shell(command + "route", rows).out, "route=/;m 100\n");
  EXPECT_THAT(folder.shell(command + "span", rows).err, HasSubstr("limit of 20"));
}

}  // namespace
}  // namespace stackpipe::test
