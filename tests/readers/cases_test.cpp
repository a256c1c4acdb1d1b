#include <filesystem>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE_DIR "/tests/data/cases")) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".expected" && path.filename() != "spans.json") names.push_back(path.filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

class Cases : public testing::TestWithParam<std::string> {};

TEST_P(Cases, FoldAsExpected) {
  const Outcome outcome = convert({data("cases/" + GetParam())});
  EXPECT_EQ(outcome.output, data("cases/" + GetParam().substr(0, GetParam().rfind('.')) + ".expected"));
  EXPECT_EQ(outcome.report.skipped(), 0);
}

INSTANTIATE_TEST_SUITE_P(Readers, Cases, testing::ValuesIn(case_names()),
                         [](const auto& info) { return replaced(replaced(info.param, "-", "_"), ".", "_"); });

struct Recording {
  std::string file;
  std::uint64_t total;
  std::string hottest;
  std::uint64_t samples_in_hottest;
};

// The figures are those of perf report on the same recordings.
TEST(Recordings, OfPerfAddUp) {
  const std::string hasher = "(anonymous namespace)::Hasher::operator()";
  for (const Recording& recording :
       std::vector<Recording>{{"header", 326'653'304, hasher, 57},
                              {"task-mmap-events", 326'653'304, hasher, 57},
                              {"no-time", 163, hasher, 57},
                              {"srcline", 327'759'138, hasher, 25},
                              {"dwarf-inline", 321'285'120, "mix", 17},
                              {"no-callgraph", 339'169'500, hasher, 222},
                              {"node", 347'826'024, "JS:*größe /opt/demo/ledger/app.js:11:15", 17},
                              {"tracepoint", 24, "__schedule", 24},
                              {"two-events-terms", 5963, "ledger::touch_pages", 87}}) {
    const std::string text = data("perf/" + recording.file + ".perf");
    const Outcome outcome = convert({text});
    EXPECT_EQ(total_of(outcome.output), recording.total) << recording.file;
    EXPECT_EQ(outcome.report.skipped(), 0) << recording.file;
    EXPECT_EQ(self_of(fold(text, "perf", "folded={metric: samples}"), replaced(recording.hottest, ";", ":")),
              recording.samples_in_hottest)
        << recording.file;
  }
  EXPECT_EQ(total_of(fold(data("perf/tracepoint-no-callgraph.perf"))), 22);
}

}  // namespace
}  // namespace stackpipe::test
