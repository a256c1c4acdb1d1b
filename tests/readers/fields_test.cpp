#include <fmt/core.h>

#include "readers/shared/number_spellings.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string table_failure(const std::string& input, const std::string& from = "table") {
  return failure_of({.input = input, .from = from});
}

TEST(Table, TakesTablesAsPeopleSaveThem) {
  for (const std::string input :
       {"stack,weight\nm;a,1234.5\nm;b,2\n", "Stack\tWEIGHT\r\nm;a\t1234.5\r\nm;b\t2\r\n",
        "Profile of Tuesday\n\nsep=;\n\"Call Stack\";Weight\n\"m;a\";1.234,5\n\"m;b\";2\n;\n",
        "Stack\n# weight , call_stack\n\"1,234.5\" , \"m ; a\"\n# half way\n2 , m;b,\n",
        "stack|weight\nm;a|1 234,5\nstack|weight\nm;b|2",
        "stack,weight\n\"m\na\",1234.5\n\"m\r\n  b\r\n\",2e0\n"}) {
    const Outcome outcome = convert({.input = input});
    EXPECT_EQ(outcome.output, "m;a 1234.5\nm;b 2\n") << input;
    EXPECT_EQ(outcome.report.skipped(), 0) << input;
  }
}

TEST(Table, MapsColumnsToAllOfASample) {
  const std::string from =
      "table={stack: [Class, Method], time: when, thread: Who, weight: [cpu, 7], count: n, labels: [route], "
      "separator: ' > '}";
  EXPECT_THAT(
      fold("When (ms),Who,Class,Method,n,CPU (us),Alloc [bytes],Route\n1500,io,A > B,run,2,1.5ms,,/cart\n",
           from, "samples"),
      AllOf(
          HasSubstr(R"({"name":"cpu","unit":"us","default":true},{"name":"alloc","unit":"bytes"})"),
          HasSubstr(
              R"({"ts":1.5,"thread":"io","count":2,"weight":[1500,0],"labels":{"Route":"/cart"},"stack":["A","B","run"]})")));
  EXPECT_EQ(fold("b<a,3\n", "table={header: false, stack: 1, count: 2, separator: <, leaf_first: true}"),
            "a;b 3\n");
  EXPECT_EQ(fold("stack\nf<a, b>\n\"say \"\"hi\"\"\"\n", "table"), "f<a, b> 1\nsay \"hi\" 1\n");
}

TEST(Table, NamesWhatIsAmbiguous) {
  EXPECT_THAT(table_failure("stack,weight\na,\"1,234\"\n"),
              HasSubstr("'1,234' may be a fraction or thousands"));
  EXPECT_THAT(table_failure("stack;weight\na;1.234\n"), HasSubstr("set decimal"));
  EXPECT_THAT(table_failure("stack\tweight\na\t1.234\nb\t987\n"), HasSubstr("set decimal"));
  EXPECT_THAT(table_failure("stack,time\na,2\nb,9\n"), HasSubstr("set either weight or time"));
  EXPECT_THAT(table_failure("time,stack,count\n9ms,a,1\n2ms,b,1\n"), HasSubstr("set either weight or time"));
  EXPECT_THAT(table_failure("stack,score\na,2\n"),
              HasSubstr("set the option weight to a column, or to none"));
  EXPECT_THAT(table_failure("stack,count\na,2\nTotal,9\n"), HasSubstr("set the option total_rows"));
  EXPECT_THAT(table_failure("stack,count\nm;a,2\nm;b,1\nSumme,3\n"), HasSubstr("may be their total"));
  EXPECT_THAT(table_failure("backtrace,count\na;b,2\n"), HasSubstr("set the option leaf_first"));
  EXPECT_THAT(table_failure("stack;weight\na;1.5\nb;1,5\n"), HasSubstr("such as '1.5' and such as '1,5'"));
  EXPECT_THAT(table_failure("stack,value,cost\na,1,2\n"),
              HasSubstr("'value' and 'cost' may each be the weight"));
  EXPECT_THAT(table_failure("stack,x,x\na,1,2\n", "table={weight: x}"), HasSubstr("columns 2 and 3"));
  EXPECT_THAT(table_failure("stack,time\na,9\nb,2\n"), HasSubstr("set either weight or time"));
  EXPECT_THAT(table_failure("a,9\nb,2\n", "table={stack: 1, weight: 2}"), HasSubstr("set header to false"));
  EXPECT_THAT(table_failure("name,n\na,1\n"), HasSubstr("The columns are 'name' and 'n'"));
  EXPECT_THAT(table_failure("stack,cycles\na,1\n", "table={weight: cycle}"),
              HasSubstr("did you mean 'cycles'"));
  EXPECT_EQ(fold("stack;weight\na;1.234\n", "table={decimal: comma}"), "a 1234\n");
}

TEST(Table, TellsOfAllThatItPassesOver) {
  EXPECT_THAT(convert({.input = "stack,count\na,1\nb,x\nc,1,2\n\"d,1\ne,-1\nTotal,1\n"}).summary,
              AllOf(HasSubstr("in0:3: 'count' is not a number"),
                    HasSubstr("in0:4: it has 3 fields and not 2"), HasSubstr("in0:5: a quote is not closed"),
                    HasSubstr("in0:6: 'count' is negative"), HasSubstr("1 row with the sum of the others")));
}

TEST(Table, LeavesFoldedStacksAlone) {
  EXPECT_EQ(fold("main;stack;count 3\n"), "main;stack;count 3\n");
  EXPECT_EQ(fold("main;frames;time;run 3\n"), "main;frames;time;run 3\n");
}

TEST(Table, GivesOneResultWhereverItIsCut) {
  std::mt19937 random(5);
  const std::vector<std::string> rows{"a,1\n",           "\"b\nc,9\nd\",2\n", "\"stray,3\n",
                                      "\"q\"\"\n\",4\n", "e\",5\n",           "\n"};
  for (int round = 0; round < 20; ++round) {
    Job job{.input = "stack,count\nz,1\n", .from = "table={max_skipped: 100%}"};
    for (int i = 0; i < 30; ++i) job.input += rows[random() % rows.size()];
    const Outcome whole = convert(job);
    job.settings = {.jobs = 3, .chunk_size = 1 + random() % 20};
    const Outcome cut = convert(job);
    ASSERT_EQ(cut.output + cut.summary, whole.output + whole.summary) << job.input;
  }
}

TEST(Table, GoesOnPastMidnight) {
  EXPECT_EQ(spans({.input = "time,stack\n23:59:59.5,a\n00:00:00.5,b\n2026-01-01 00:00:01,c\n"}),
            "+a@86399.5 -a@86400.5 +b@86400.5 -b@86400.5");
  EXPECT_EQ(spans({.input = "time,stack\n09:00:00,a\n07:00:00,b\n"}), "+b@25200 -b@32400 +a@32400 -a@32400");
}

TEST(Fields, ReadsClockTimes) {
  EXPECT_EQ(read_clock_time("01:02:03,5"), 3'723'500'000'000);
  EXPECT_EQ(read_clock_time("2024-02-29T01:00:00.000000001+01:00"), 1'709'164'800'000'000'001);
  EXPECT_EQ(read_clock_time("2024/02/28 19:00:00 -0500"), 1'709'164'800'000'000'000);
  for (const char* wrong : {"2023-02-29T00:00:00", "12:60:00", "12:30", "9999-01-01 00:00:00", "1:2:3 PM"})
    EXPECT_EQ(read_clock_time(wrong), std::nullopt) << wrong;
}

TEST(Regex, TakesSamplesFromNamedGroups) {
  const std::string from =
      R"(regex={pattern: '(?<time>\S+) \[(?P<thread>\d+)\] (?<stack_a>\w+) (?<stack_b>\S+) (?<weight_size>\d+) (?<user>.*)'})";
  EXPECT_THAT(
      fold("00:00:02 [7] db q;r 12 ann\n", from, "samples"),
      AllOf(
          HasSubstr(R"("name":"size")"),
          HasSubstr(
              R"({"ts":2,"thread":{"tid":7},"weight":12,"labels":{"user":"ann"},"stack":["db","q","r"]})")));
  EXPECT_THAT(table_failure("x", "regex={pattern: '(\\w+)'}"),
              AllOf(StartsWith("usage"), HasSubstr("a group called stack")));
}

TEST(Regex, CountsLinesThatDoNotMatch) {
  const std::string log = repeated("noise\n", 20) + "in a\n";
  EXPECT_THAT(table_failure(log, "regex={pattern: '^in (?<stack>.*)'}"), HasSubstr("20 of 21 lines"));
  EXPECT_THAT(
      convert({.input = log, .from = "regex={pattern: '^in (?<stack>.*)', unmatched: ignore}"}).summary,
      HasSubstr("left out 20 lines that the pattern does not match"));
}

TEST(Table, ReadsExportsRightWithNoOptions) {
  const std::string expected = "main;a 30\nmain;b 12\n";
  for (const char* table :
       {"stack,bytes\nmain;a,30\nmain;b,12\n", "id,stack,total,self\n1,main;a,31,30\n2,main;b,12,12\n",
        "stack,count\nmain;a,30\nmain;b,12\nGrand Total,42\n", "stack,count\nmain;a,30\nmain;b,12\n,42\n",
        "stack,bytes\nmain;a,30\nSubtotal,30\nmain;b,12\nTotal bytes,42\n",
        "backtrace,count\na;main,30\nb;main,12\n", "backtrace,count\nmain;a,30\nmain;b,12\n",
        "stack,count\n\"a\nmain\",30\n\"b\nmain\",12\n",
        "time,stack,count\n1,main;a,30\n,main;b,12\nTotal,,42\n",
        "time,stack,count\n03/04/2026 10:00,main;a,30\nyesterday,main;b,12\n"})
    EXPECT_EQ(fold(table), expected) << table;
  EXPECT_EQ(fold("stack,count\ntotal,5\nf,1\ng,2\n"), "f 1\ng 2\ntotal 5\n");
  EXPECT_THAT(convert({"stack,Elapsed（ms）\na,5\n"}).summary, HasSubstr("totals 5 ms"));
}

TEST(Table, TakesDatesThatHaveOneMeaning) {
  for (const std::string date :
       {"04.03.2026", "4 Mar 2026", "04-Mar-2026", "\"March 4, 2026", "2026/03/04"}) {
    const std::string time = date + " 10:00:01" + (date.starts_with('"') ? "\"" : "");
    EXPECT_THAT(fold("time,stack\n" + time + ",a\n", "auto", "samples"), HasSubstr(R"("ts":1772618401,)"))
        << date;
  }
  EXPECT_THAT(failure_of({"time,stack\n03/04/2026 10:00:01,a\n", "auto", {}, "samples"}),
              HasSubstr("time: none"));
  const Outcome untimed = convert({"time,stack\n5,a\n,b\n", "auto", {}, "samples"});
  EXPECT_THAT(untimed.output, HasSubstr(R"({"ts":5,"stack":["b"]})"));
  EXPECT_THAT(untimed.summary, HasSubstr("1 row without a time"));
}

}  // namespace
}  // namespace stackpipe::test
