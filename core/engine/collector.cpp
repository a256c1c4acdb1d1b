#include "core/engine/collector.hpp"

#include <fmt/core.h>

#include "core/engine/admission.hpp"
#include "core/engine/call_assembler.hpp"
#include "core/engine/intake.hpp"
#include "core/engine/parallel_parse.hpp"
#include "core/io/input.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

class Collector {
 public:
  Collector(const Plan& plan, Collection& collection, const std::function<void()>& on_pause)
      : plan_(plan),
        collection_(collection),
        position_(collection.position),
        on_pause_(on_pause),
        intake_(collection, plan) {
    const auto& inputs = plan.inputs;
    if (std::all_of(inputs.begin(), inputs.end(),
                    [](const Plan::Input& input) { return input.size.has_value(); })) {
      for (const Plan::Input& input : inputs) total_bytes_ += *input.size;
    }
  }

  void read_all() {
    while (position_.input < plan_.inputs.size()) {
      read_input();
      const std::size_t next = position_.input + 1;
      if (next == plan_.inputs.size() || plan_.inputs[next].reader != planned().reader) check_skipped_share();
      position_ = {.input = next,
                   .first_source = id_at<SourceId>(collection_.profile.sources.size()),
                   .records = collection_.records};
      if (on_pause_ && position_.input < plan_.inputs.size()) on_pause_();
    }
  }

 private:
  [[nodiscard]] const Plan::Input& planned() const { return plan_.inputs[position_.input]; }
  [[nodiscard]] const ReaderStep& step() const { return plan_.pipeline.readers[planned().reader]; }

  void read_input() {
    Input input(planned().path);
    if (step().type->claim) step().type->claim({input, step().options, plan_.registry, true});
    Head head(input.text());
    if (head.text().empty() && !input.warning().empty())
      throw RunError(fmt::format("{} is empty; {}", printable(input.name()), input.warning()));
    const OpenedInput opened =
        open_input(*step().type, {input.name(), head, step().options, collection_.profile.symbols,
                                  position_.first_source, collection_.report.notes, plan_.registry,
                                  plan_.registry.best_reader_for(head), plan_.settings.temp_dir});
    const bool is_resumed = collection_.report.inputs.size() > position_.input;
    if (!is_resumed) admit_input(input.name(), opened.contents, plan_, collection_);
    intake_.use_metrics(metric_places(opened.contents, collection_.profile));
    if (opened.contents.call_log)
      calls_.emplace(*opened.contents.call_log, plan_, collection_.profile.symbols);
    try {
      if (const auto* records = std::get_if<std::unique_ptr<RecordReader>>(&opened.reader)) {
        const bool is_small = head.is_whole_input() && head.text().size() <= 4 * plan_.settings.chunk_size;
        if (!is_resumed) {
          position_.lines = opened.contents.preamble_lines;
          position_.text_bytes = head.lines().text_of_first(position_.lines).size();
        }
        read_records(input, **records, is_small ? 1 : plan_.settings.jobs);
      } else {
        read_stream(input, *std::get<std::unique_ptr<StreamReader>>(opened.reader));
      }
    } catch (const RecordTooLong& error) {
      throw RunError(fmt::format("{}:{}: {}", printable(input.name()), position_.lines + 1, error.what()));
    }
    if (calls_) assemble_calls();
    if (!input.warning().empty()) collection_.report.notes.warn(input.warning());
    if (input.text().is_cut()) {
      const std::string cause = printable(input.name()) + " is cut off";
      if (plan_.settings.strict) throw RunError(cause);
      collection_.report.notes.warn(cause + "; what it holds was read");
    }
    if (collection_.records == position_.records) fail_without_samples();
    collection_.stored_bytes += input.stored_bytes_read();
  }

  [[noreturn]] void fail_without_samples() const {
    const Report& report = collection_.report;
    std::string text =
        fmt::format("{}: no samples were found, reading it as {}{}", printable(report.inputs.back().name),
                    report.inputs.back().format, list_skipped(report, "  "));
    for (const auto& [tally, count] : report.tallies)
      text += (tally.noun.empty() ? "\n  " : "\n  it has ") + tally.in_words(count);
    for (const std::string& warning : report.notes.warnings) text += "\n  " + warning;
    throw RunError(text);
  }

  void read_records(Input& input, const RecordReader& reader, unsigned jobs) {
    input.skip_text(position_.text_bytes);
    parse_in_parallel(input.text(), reader, jobs, plan_.settings.chunk_size, [&](const ParsedChunk& chunk) {
      take(chunk.batch);
      position_.lines += chunk.lines;
      position_.text_bytes += chunk.bytes;
      position_.stored_bytes = input.is_plain() ? position_.text_bytes : input.stored_bytes_read();
      show_progress(position_.stored_bytes);
      // Resuming after the last chunk would meet a cut-off end again, and a program may write something else.
      if (on_pause_ && !chunk.is_last && !calls_ && !input.is_piped()) on_pause_();
    });
  }

  void read_stream(Input& input, StreamReader& reader) {
    Batch batch;
    batch.drain_with([&](const Batch& full) {
      take(full);
      show_progress(input.stored_bytes_read());
    });
    reader.read(input.text(), batch);
    take(batch);
  }

  void show_progress(std::uint64_t bytes_of_input) const {
    if (!plan_.settings.on_progress) return;
    plan_.settings.on_progress(
        {Progress::Phase::reading, collection_.stored_bytes + bytes_of_input, total_bytes_});
  }

  void assemble_calls() {
    Batch batch;
    batch.drain_with([&](const Batch& full) { intake_.take(full, 0); });
    calls_->assemble(batch);
    intake_.take(batch, 0);
    calls_.reset();
  }

  void take(const Batch& batch) {
    if (calls_) {
      intake_.book_skips(batch, position_.lines);
      calls_->take_events(batch, position_.lines);
    } else {
      intake_.take(batch, position_.lines);
    }
    // A long file that is plainly wrong is not read to its end.
    constexpr std::uint64_t plainly_many = 10'000;
    const Report::Input& input = collection_.report.inputs.back();
    if (input.skipped >= plainly_many) {
      fail_past(std::max(0.5, step().options.number("max_skipped")), input.skipped, input.lines,
                "the first ");
    }
  }

  /// The threshold holds for all of a reader's inputs together.
  void check_skipped_share() const {
    std::uint64_t skipped = 0;
    std::uint64_t lines = 0;
    for (std::size_t i = 0; i <= position_.input; ++i) {
      if (plan_.inputs[i].reader != planned().reader) continue;
      skipped += collection_.report.inputs[i].skipped;
      lines += collection_.report.inputs[i].lines;
    }
    if (skipped > Batch::skips_shown) fail_past(step().options.number("max_skipped"), skipped, lines, "");
  }

  void fail_past(double limit, std::uint64_t skipped, std::uint64_t lines, std::string_view which) const {
    const double share = static_cast<double>(skipped) / static_cast<double>(std::max(lines, skipped));
    if (share <= limit) return;
    throw RunError(fmt::format("{} of {}{} ({}) are malformed as {}, and max_skipped allows {:g}%{}",
                               group_thousands(std::to_string(skipped)), which, count_of(lines, "line"),
                               format_share(share), collection_.report.inputs.back().format,
                               100 * step().options.number("max_skipped"),
                               list_skipped(collection_.report, "  ")));
  }

  const Plan& plan_;
  Collection& collection_;
  Collection::Position& position_;
  const std::function<void()>& on_pause_;
  Intake intake_;
  std::optional<CallAssembler> calls_;  ///< While a log of calls is read.
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

void collect(const Plan& plan, Collection& collection, const std::function<void()>& on_pause) {
  Collector(plan, collection, on_pause).read_all();
}

}  // namespace stackpipe
