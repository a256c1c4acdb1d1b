// The writers table and sqlite.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

constexpr const char* awkward =
    R"json({"stackpipe": 1, "metrics": [{"name": "Cost", "unit": "ms", "default": true}, {"name": "label_x (y)"}]}
{"stack": ["=cmd()", "[u8; 4]", "a\"b,c\nd", "App\\x41", "'q", " pad"], "weight": [1.5, 2], "thread": {"name": "-t", "tid": 7}, "labels": {"a;b": "x;y", "n": "-5"}}
{"stack": [], "weight": [2, 0]}
{"stack": ["m", "f'); DROP TABLE samples; --", "m"], "weight": [4, 0], "labels": {"n": "1"}}
)json";

TEST(TableWriter, HasTheSameColumnsInEveryRow) {
  EXPECT_EQ(
      fold(
          R"({"stack": ["m", {"name": "f", "line": 1}], "thread": {"name": "t", "tid": 5}, "labels": {"host": "a"}}
{"stack": ["m", {"name": "f", "line": 2}], "thread": {"name": "t", "tid": 5}, "labels": {"host": "a"}}
{"stack": ["=m"]})",
          "samples", "table"),
      "stack,function,thread,pid,tid,label_host,samples\n\"'=m\",\"'=m\",,,,,1\n\"m;f\",f,t,,5,a,2\n");
}

TEST(TableWriter, IsReadBackWhole) {
  for (const std::string& input : {std::string(awkward), data("pprof/heap.pb.gz"), data("perf/node.perf"),
                                   data("recordings/jdk25.jfr.gz")}) {
    const std::string table = fold(input, "auto", "table");
    EXPECT_EQ(fold(table, "auto", "table"), table);
    EXPECT_EQ(fold(table, "auto", "folded={root: tid}"), fold(input, "auto", "folded={root: tid}"));
  }
}

TEST(TableWriter, IsReadWithoutASpreadsheetsTotal) {
  EXPECT_EQ(fold(fold("m;f 2\nm 3\n", "auto", "table") + "Total,,,,,5\n"), "m 3\nm;f 2\n");
}

std::string query(const std::string& input, const std::string& sql) {
  const Folder folder;
  folder.write("db", fold(input, "auto", "sqlite"));
  return folder
      .shell(R"(python3 -c 'import sqlite3, sys
for row in sqlite3.connect("db").execute(sys.stdin.read()): print(*row, sep="|")')",
             sql)
      .out;
}

TEST(SqliteWriter, KeepsTextAsTextAndCountsRecursionOnce) {
  EXPECT_EQ(
      query(awkward, "SELECT function, self, total FROM by_label WHERE key = 'n' AND value = '1' ORDER BY 1"),
      "f'); DROP TABLE samples; --|0|4\nm|4|4\n");
  EXPECT_EQ(query(awkward, "SELECT sum(self) FROM by_function"), "7.5\n");
}

TEST(SqliteWriter, HasTheTotalsOfTopForEveryMetric) {
  const std::string heap = data("pprof/heap.pb.gz");
  EXPECT_EQ(
      query(heap,
            "SELECT sum(amount) FROM amounts JOIN metrics ON id = metric_id WHERE measures = 'alloc_space'"),
      fmt::format("{}\n", total_of(fold(heap, "auto", "folded={metric: alloc_space}"))));
  const std::string perf = data("perf/node.perf");
  std::string name = query(
      perf, "SELECT function, self, total FROM by_function ORDER BY self DESC, total DESC, function LIMIT 1");
  const std::string amounts = name.substr(name.find('|'));
  name.erase(name.find('|'));
  EXPECT_THAT(fold(perf, "auto", "top={limit: 1, format: csv, granularity: name}"),
              AllOf(HasSubstr('"' + name + "\"," + amounts.substr(1, amounts.rfind('|') - 1) + ',')));
}

}  // namespace
}  // namespace stackpipe::test
