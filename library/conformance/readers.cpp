#include <fmt/core.h>

#include <set>

#include "core/error.hpp"
#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "library/conformance/trial.hpp"

namespace stackpipe::check {
namespace {

std::string unpacked(const std::string& path) {
  constexpr std::size_t largest = 1 << 24;
  Input input(path);
  std::string bytes(input.bytes().peek(largest + 1));
  if (bytes.size() > largest) throw UsageError("--input is read many times, and so is at most 16 MiB");
  return bytes;
}

std::string with_crlf(std::string_view text) { return replaced(replaced(text, "\r\n", "\n"), "\n", "\r\n"); }

class ReaderTests {
 public:
  explicit ReaderTests(Trial& trial)
      : trial_(trial),
        type_(*trial.registry.readers().find(trial.subject.about->name)),
        sample_(trial.setup.input.empty() ? type_.sample : unpacked(trial.setup.input)) {}

  void run() {
    if (!trial_.test("reads its sample, and skips none of it", [&] { read_sample(); })) return;
    if (!type_.expected.empty() && trial_.setup.input.empty())
      trial_.test("gives the stacks that it expects", [&] { compare_stacks(); });
    if (type_.sniff)
      trial_.test("is picked by auto for that, and for no other reader's sample", [&] { detect(); });
    trial_.test("gives the same from a compressed file",
                [&] { expect_same(clean_.output, read(sample_, ".zst").output); });
    trial_.test("gives the same however the work is shared out", [&] { share_out(); });
    trial_.test("takes a file that is cut off anywhere, and makes nothing up", [&] { cut_off(); });
    // The remaining tests apply only to text formats.
    if (is_binary() || type_.about.program) return;
    trial_.test("gives the same with a BOM, CRLF and a blank last line", [&] {
      const Trial::Outcome outcome =
          read((sample_.starts_with("\xEF") ? "" : "\xEF\xBB\xBF") + with_crlf(sample_ + '\n'));
      expect_same(clean_.output, outcome.output);
      expect(outcome.report.skipped() == 0, "it skips" + list_skipped(outcome.report, "          "));
    });
    trial_.test("does not pass over a malformed line in silence", [&] { add_junk(); });
  }

 private:
  [[nodiscard]] Trial::Outcome read(const std::string& input, const std::string& ending = "") const {
    return trial_.run({.input = input, .reader = trial_.subject.entry, .ending = ending});
  }

  [[nodiscard]] bool is_binary() const {
    return sample_.find('\0') != npos || (type_.prepare_input && !type_.about.plugin.empty());
  }

  void read_sample() {
    expect(!sample_.empty(), "it declares no sample; add one, or give --input");
    clean_ = read(sample_);
    expect(clean_.report.skipped() == 0, "it skips" + list_skipped(clean_.report, "          "));
  }

  void compare_stacks() const {
    const auto sorted = [](std::string_view text) {
      std::multiset<std::string_view> lines;
      while (!text.empty()) lines.insert(trim(take_until(text, '\n')));
      lines.erase("");
      return lines;
    };
    const std::string given =
        trial_.run({.input = sample_, .reader = trial_.subject.entry, .writers = {"folded"}}).output;
    std::string shown = "it gives";
    for (const std::string_view line : sorted(given)) shown += "\n          " + printable(line);
    expect(sorted(given) == sorted(type_.expected), shown);
  }

  void detect() const {
    const auto picked_for = [&](std::string_view input) {
      Lookahead source(std::make_unique<MemorySource>(input));
      return trial_.registry.best_reader_for(Head(source)).reader;
    };
    const ReaderType* const picked = picked_for(sample_);
    expect(picked == &type_, "auto picks " + (picked != nullptr ? picked->about.name : "none"));
    for (const ReaderType& other : trial_.registry.readers()) {
      if (&other == &type_ || !other.sniff || !other.about.plugin.empty()) continue;
      expect(picked_for(other.sample) != &type_, "it claims the sample of " + other.about.name);
    }
  }

  /// Varies the chunk size and the threads. This covers checkpoints too, as they fall between chunks.
  void share_out() const {
    for (const std::size_t pieces : {2, 3, 7, 50, 1000}) {
      const auto tune = [&](RunSettings& settings) {
        settings.chunk_size = sample_.size() / pieces + 1;
        settings.jobs = pieces % 2 == 0 ? 4 : 1;
      };
      expect_same(clean_.output,
                  trial_.run({.input = sample_, .reader = trial_.subject.entry, .tune = tune}).output);
    }
  }

  void cut_off() const {
    for (std::size_t size = 1; size < sample_.size(); size += sample_.size() / 60 + 1) {
      try {
        const Value samples = read(sample_.substr(0, size)).report.totals[0].value;
        expect(samples <= clean_.report.totals[0].value,
               fmt::format("its first {} bytes give more samples than all of it", size));
      } catch (const RunError& error) {
        // A reader may refuse such a file, but must not fail with an unexpected exception.
        expect(!contains(error.what(), " of the plugin ") || is_binary(),
               fmt::format("on its first {} bytes: {}", size, error.what()));
      }
    }
  }

  void add_junk() const {
    try {
      const Trial::Outcome outcome = read(sample_ + "\n@@ this is no record @@\n");
      const Report& report = outcome.report;
      expect(
          report.skipped() > 0 || report.tallies != clean_.report.tallies || outcome.output != clean_.output,
          std::string("a line of junk at the end changes nothing, and is not counted; ") +
              (type_.definition ? "make ignore narrower" : "call skip for it"));
    } catch (const RunError& error) {
      // A format that is one document has no lines to skip.
      expect(type_.about.plugin.empty(), std::string("one line of junk ends the run: ") + error.what());
    }
  }

  Trial& trial_;
  const ReaderType& type_;
  std::string sample_;
  Trial::Outcome clean_;
};

}  // namespace

void test_reader(Trial& trial) { ReaderTests(trial).run(); }

}  // namespace stackpipe::check
