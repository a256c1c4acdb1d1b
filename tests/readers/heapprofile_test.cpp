#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string heap_node(const std::string& name, const std::string& size, const std::string& children = "") {
  return fmt::format(R"({{"children":[{}],"selfSize":{},"callFrame":{{"functionName":"{}"}}}})", children,
                     size, name);
}

// The figures are the sums of selfSize in what node --heap-prof wrote for kiosk.js.
TEST(HeapProfile, OfNodeHasTheSizesOfItsTree) {
  const Outcome outcome = convert({data("browser/node.heapprofile")});
  EXPECT_EQ(total_of(outcome.output), 1'011'440);
  EXPECT_EQ(self_of(outcome.output, "from"), 281'680);
  EXPECT_THAT(outcome.output, HasSubstr(";sell;ticket;from;(anonymous) 589984\n"));
  EXPECT_THAT(outcome.summary,
              AllOf(HasSubstr("size (bytes)"), HasSubstr("1 sample of a node that is not in the tree")));
  EXPECT_THAT(fold(data("browser/node.heapprofile"), "auto", "folded={granularity: line}"),
              HasSubstr(";Module.load (node:internal/modules/cjs/loader:1257);"));
}

TEST(HeapProfile, MayBeTheInspectorsReplyWithKeysInAnyOrder) {
  const std::string head =
      heap_node("(root)", "1", heap_node("a", "0", heap_node("", "8")) + ',' + heap_node("a", "4"));
  EXPECT_EQ(fold(R"({"id":3,"result":{"profile":{"head":)" + head + "}}}"),
            "[empty] 1\na 4\na;(anonymous) 8\n");
}

TEST(HeapProfile, ThatIsDamagedIsRefused) {
  const auto failure_with = [](const std::string& child) {
    return failure_of({R"({"head":)" + heap_node("(root)", "0", heap_node("a", "4") + ',' + child) + '}'});
  };
  EXPECT_THAT(failure_with(heap_node("b", "-4")),
              HasSubstr("node 3 in the order of the file needs a selfSize"));
  EXPECT_THAT(failure_with(heap_node("b", "null")), HasSubstr("needs a selfSize"));
  EXPECT_THAT(failure_with(R"({"selfSize":4})"), HasSubstr("has no callFrame"));
  EXPECT_THAT(failure_with(R"({"selfSize":4,"callFrame":{},"children":7})"), HasSubstr("no list"));
  EXPECT_THAT(failure_of({data("browser/node.heapprofile").substr(0, 2000)}),
              HasSubstr("in0:1:2001: the JSON is cut off"));
  EXPECT_THAT(failure_of({R"({"nodes":[]})", "heapprofile"}), HasSubstr("needs a 'head'"));
}

}  // namespace
}  // namespace stackpipe::test
