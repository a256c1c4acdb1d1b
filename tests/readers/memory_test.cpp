// The recordings are of tests/data/memory/pantry.c, and the figures are those of each profiler's own tools.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string pantry_file(const std::string& name) { return data("memory/" + name); }
std::string sample_of(const std::string& reader) { return registry().readers().find(reader)->sample; }

std::string fold_metric(const std::string& input, const std::string& metric,
                        const std::string& from = "auto") {
  return fold(input, from, "folded={metric: " + metric + '}');
}

void expect_totals(const std::string& input, const std::map<std::string, std::uint64_t>& totals) {
  for (const auto& [metric, total] : totals) EXPECT_EQ(total_of(fold_metric(input, metric)), total) << metric;
}

// heaptrack_print counts one more temporary block, as it takes "no allocation" for the one with the index 0.
TEST(Heaptrack, HasTheTotalsOfHeaptrackPrint) {
  const std::string input = pantry_file("heaptrack.zst");
  expect_totals(input, {{"alloc_objects", 136},
                        {"alloc_space", 322'704},
                        {"peak", 302'704},
                        {"leaked", 30'000},
                        {"inuse_space", 30'000},
                        {"inuse_objects", 30},
                        {"temporary", 101}});
  EXPECT_THAT(fold(input),
              AllOf(HasSubstr(";main;keep_table;grab 30\n"), HasSubstr(";[libstdc++.so.6] 1\n")));
  EXPECT_THAT(fold_metric(input, "peak"),
              AllOf(HasSubstr(";main;fill_cache 200000\n"), Not(HasSubstr("churn"))));
}

TEST(Heaptrack, ThePeakIsOfTheWholeHeap) {
  const std::string start =
      "v 10100 2\nX app -c one\na = 2\nI 1000 4\ns /app\ns f(int)\ns g\ns operator new(unsigned long)\n"
      "i 1 1 2\ni 2 1 3\ni 3 1 4\nt 1 0\nt 2 0\nt 3 2\na 4 1\na 5 3\n";
  const std::string input = start + "+ 0\n+ 0\n- 0\n+ 1\n- 1\n+ 0\n- 0\n- 0\n+ 1\n# strings: 4\n";
  EXPECT_EQ(fold_metric(input, "peak"), "f 4\ng 5\n");
  EXPECT_EQ(fold_metric(input, "leaked"), "g 5\n");
}

TEST(Heaptrack, SaysWhatIsWrongAndWhere) {
  const std::string whole = sample_of("heaptrack");
  EXPECT_THAT(convert({whole.substr(0, whole.find("- 1"))}).summary, HasSubstr("cut off after line 15"));
  EXPECT_THAT(failure_of({replaced(whole, "+ 0", "+ 7")}), HasSubstr("in0:9: it refers to entry 7"));
  EXPECT_THAT(failure_of({replaced(whole, "+ 0", "- 0")}), HasSubstr("in0:9: it frees a block"));
  EXPECT_THAT(failure_of({replaced(whole, "10400 3", "10400 4")}), HasSubstr("version 4"));
  EXPECT_THAT(failure_of({whole + whole}), HasSubstr("in0:19: more follows the end"));
  EXPECT_THAT(failure_of({"v 10400 3\nx 4 /app\nX ./app\nm 1 -\n"}), HasSubstr("heaptrack_interpret"));
}

TEST(Massif, HasThePeakOfMsPrint) {
  const Outcome outcome = convert({pantry_file("massif.gz")});
  EXPECT_EQ(outcome.output, "main;fill_cache 200000\nmain;keep_table;grab 30000\n");
  EXPECT_THAT(outcome.summary,
              AllOf(HasSubstr("peak is snapshot 14"), HasSubstr("520 bytes of allocator overhead")));
  EXPECT_EQ(self_of(fold_metric(pantry_file("massif.gz"), "inuse_space"), "grab"), 30'000);
}

TEST(Massif, TakesALargerSnapshotAfterTheMarkedPeak) {
  const std::string later = sample_of("massif") + "snapshot=1\nmem_heap_B=9000\nheap_tree=";
  EXPECT_THAT(convert({later + "empty\n"}).summary, HasSubstr("the heap reached 8.79 KiB"));
  EXPECT_EQ(fold(later + "detailed\nn1: 9000 (heap allocation functions)\n"
                         " n2: 9000 0x1: a::f(void (*)(int)) const (in /lib/a.so)\n"
                         "  n0: 8990 0x2: ??? (in /lib/b.so)\n"
                         "  n0: 10 in 2 places, all below massif's threshold (1.00%)\n"),
            "[b.so];a::f 8990\n[below threshold];a::f 10\n");
}

TEST(Massif, RefusesATreeThatIsNotWhole) {
  const std::string whole = sample_of("massif");
  EXPECT_THAT(failure_of({whole.substr(0, whole.rfind(" n0"))}), HasSubstr("in0:12: the profile is cut off"));
  EXPECT_THAT(failure_of({whole.substr(0, whole.size() - 14)}), HasSubstr("in0:13: the profile is cut off"));
  EXPECT_THAT(failure_of({replaced(whole, "n0: 1024", "n0: 2000")}), HasSubstr("in0:13: the callers"));
}

TEST(Dhat, HasTheTotalsOfItsSummaryInEachMode) {
  const std::string heap = pantry_file("dhat-heap.json");
  EXPECT_EQ(fold(heap), "main;churn 20000\nmain;fill_cache 200000\nmain;keep_table;grab 30000\n");
  expect_totals(heap, {{"alloc_objects", 135},
                       {"peak", 230'000},
                       {"leaked", 30'000},
                       {"inuse_objects", 30},
                       {"read", 5000},
                       {"written", 5000}});
  expect_totals(pantry_file("dhat-copy.json"), {{"copied", 5285}, {"copies", 28}});
  expect_totals(pantry_file("dhat-ad-hoc.json"), {{"units", 7}, {"events", 1}});
}

TEST(Dhat, MayHaveItsKeysInAnyOrder) {
  const std::string input =
      R"j({"ftbl": ["[root]", "0x1: app::run (src/main.rs:7:5)"], "pps": [{"fs": [1], "tb": 3, "tbk": 1}],
    "bkacc": false, "bklt": false, "mode": "rust-ad-hoc", "dhatFileVersion": 2})j";
  EXPECT_EQ(fold(input, "auto", "folded={granularity: line}"), "app::run (src/main.rs:7) 3\n");
  EXPECT_THAT(failure_of({replaced(input, "[1]", "[2]")}), HasSubstr("in0:1: 'ftbl' has no frame 2"));
  EXPECT_THAT(failure_of({replaced(input, ": 3", ": -3")}), HasSubstr("needs 'tb'"));
  EXPECT_THAT(failure_of({input.substr(0, input.size() - 30)}), HasSubstr("cut off"));
}

// The recording is of Pantry.java, and the figures are those of jfrconv --nativemem, and of --leak --tail 0.
TEST(NativeMemory, OfAsyncProfilerHasItsLeaks) {
  expect_totals(pantry_file("native.jfr.gz"), {{"allocated", 8'703'016}, {"leaked", 3'174'018}});
}

class WithPantry : public testing::Test, protected Folder {
 protected:
  WithPantry() { write("pantry", pantry_file("pantry.elf")); }

  const std::string reader = fmt::format("auto={{symbol_path: '{}'}}", path());
};

// jeprof prints one byte less for two of these, as it drops fractions.
TEST_F(WithPantry, JemallocIsScaledAsByJeprof) {
  const std::string input = pantry_file("jemalloc.heap.gz");
  expect_totals(input, {{"inuse_space", 128'235}, {"inuse_objects", 46}, {"alloc_objects", 163}});
  EXPECT_THAT(fold_metric(input, "alloc_space", reader),
              AllOf(HasSubstr(";main;keep_table;grab 46315\n"), HasSubstr(";main;churn 25256\n"),
                    HasSubstr(";main;fill_cache 204810\n")));
}

TEST(Jemalloc, SaysWhatIsMissing) {
  const std::string whole = sample_of("jemalloc");
  EXPECT_THAT(convert({whole}).summary, Not(HasSubstr("cut off")));
  EXPECT_THAT(convert({whole.substr(0, whole.find("MAPPED"))}).summary, HasSubstr("perhaps cut off"));
  EXPECT_THAT(failure_of({whole.substr(0, whole.rfind('@'))}), HasSubstr("in0:4: the profile is cut off"));
  EXPECT_THAT(failure_of({replaced(whole, "  t*: 2: 4096 [0: 0]\n", "")}),
              HasSubstr("in0:4: the stack above"));
  EXPECT_THAT(failure_of({.input = whole, .to = "folded={metric: alloc_space}"}), HasSubstr("alloc_space"));
}

TEST_F(WithPantry, GperftoolsHasTheSamplesOfGooglePprof) {
  EXPECT_THAT(fold(pantry_file("gperftools.prof.gz"), reader), testing::EndsWith(";main;spin 6\n"));
  expect_totals(pantry_file("gperftools.prof.gz"), {{"cpu", 24'000'000}});
}

TEST(Gperftools, HasWordsOfEitherSizeAndOrder) {
  for (const int size : {4, 8}) {
    for (const bool is_big_endian : {false, true}) {
      std::string input;
      for (const std::uint64_t word :
           std::vector<std::uint64_t>{0, 3, 0, 1000, 0, 5, 3, 0x11, 0x11, 0x21, 0, 1, 0}) {
        for (int i = 0; i < size; ++i)
          input += static_cast<char>(word >> 8 * (is_big_endian ? size - 1 - i : i));
      }
      EXPECT_EQ(fold_metric(input + "10-20 r-xp 0 0:0 1 /gone/a\n20-30 r-xp 0 0:0 2 /gone/b\n", "cpu"),
                "[b];[a] 5000000\n");
      input.pop_back();
      EXPECT_THAT(failure_of({input}), AllOf(HasSubstr("cut off"), HasSubstr(std::to_string(input.size()))));
    }
  }
}

}  // namespace
}  // namespace stackpipe::test
