#include <fmt/core.h>

#include "core/io/chunker.hpp"
#include "filters/builtin.hpp"
#include "readers/shared/exec_options.hpp"

namespace stackpipe::exec {
namespace {

/// Opens the `samples` reader on a header record, with the profile's own symbols and limits.
OpenedInput open_on(std::string_view header, const ReaderType& samples, ProfileTables& profile,
                    Notes& notes) {
  Lookahead source(std::make_unique<MemorySource>(header));
  Head head(source);
  return samples.open({"the output of the filter exec",
                       head,
                       defaults_of(samples.about),
                       profile.symbols,
                       notes,
                       Registry(),
                       {},
                       "",
                       profile.limits});
}

class ExecFilter final : public Filter {
 public:
  ExecFilter(const WriterType& writer, const ReaderType& reader, const Options& options,
             ProfileTables& profile)
      : reader_type_(reader),
        profile_(profile),
        child_(child_for(options)),
        take_([this](std::string_view bytes) { take(bytes); }),
        to_child_([this](std::string_view bytes) { send(bytes); }),
        writer_options_(defaults_of(writer.about)),
        encoder_(writer.make({writer_options_, profile, profile.default_metric, to_child_, notes_})) {}

  void push(const Sample& sample, Outlet& out) override {
    out_ = &out;
    encoder_->write(sample);
  }

  void finish(Outlet& out) override {
    out_ = &out;
    encoder_->finish();
    to_child_.finish();
    child_.finish(take_);
    decode(pending_);
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> texts;
    for (const auto& [tally, count] : tallies_)
      texts.push_back("the filter exec wrote " + tally.in_words(count));
    if (emitted_ == 0) texts.emplace_back("the filter exec wrote no samples");
    if (!child_.warning().empty()) texts.push_back(child_.warning());
    return texts;
  }

 private:
  void send(std::string_view bytes) {
    if (!header_.ends_with('\n'))
      header_ += bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
    child_.feed(bytes, take_);
  }

  void take(std::string_view bytes) {
    pending_ += bytes;
    if (const Limit& limit = profile_.limits.record_mib; pending_.size() > limit.bytes())
      child_.fail("wrote too much at once: " + limit.complaint());
    if (!contains(bytes, "\n")) return;
    const std::size_t whole = line_start(pending_, pending_.size());
    decode(std::string_view(pending_).substr(0, whole));
    pending_.erase(0, whole);
  }

  /// Records are parsed under the header that we sent. The program may omit it, but must not change it.
  void start_decoding(std::string_view& text) {
    opened_ = open_on(header_, reader_type_, profile_, notes_);
    parser_ = std::get<std::unique_ptr<RecordReader>>(opened_.reader)->make_parser();
    std::string_view rest = text;
    const std::string_view first = take_until(rest, '\n');
    if (!contains(first, "\"stackpipe\"") || contains(first, "\"stack\"")) return;
    const Contents theirs = open_on(first, reader_type_, profile_, notes_).contents;
    if (theirs.metrics != opened_.contents.metrics ||
        theirs.sources.size() != opened_.contents.sources.size() || contains(first, "\"time_unit\""))
      child_.fail("changed the header record; a filter keeps the metrics, the inputs and the unit of time");
    text = rest;
    lines_before_ = 1;
  }

  void decode(std::string_view text) {
    if (text.empty()) return;
    if (!parser_) start_decoding(text);
    lines_.assign(text, false);
    batch_.clear();
    parser_->parse(lines_, batch_);
    for (const SkippedLine& bad : batch_.first_skipped())
      child_.fail(fmt::format("wrote no sample in line {}: {}", lines_before_ + bad.line + 1, bad.complaint));
    lines_before_ += lines_.size();
    for (const auto& [tally, count] : batch_.tallies()) tallies_[tally] += count;
    for (std::size_t i = 0; i < batch_.entries().size(); ++i)
      emit(batch_.entries()[i].record, batch_.frames(i), batch_.values(i));
  }

  void emit(const Record& record, std::span<const FrameId> frames, std::span<const Value> values) {
    if (!record.is_gap && std::ranges::all_of(values, &Value::is_zero)) return;
    Sample sample{.time = record.time,
                  .period = record.period,
                  .ordinal = emitted_++,
                  .stack = profile_.stacks.extend(StackId::empty, frames),
                  .thread = record.thread,
                  .labels = record.labels,
                  .is_call_log = profile_.source_of(record.thread).is_call_log,
                  .is_gap = record.is_gap,
                  .is_wait = record.is_wait,
                  .values = Values(profile_.metrics.size())};
    std::copy(values.begin(), values.end(), sample.values.begin());
    out_->emit(sample);
  }

  const ReaderType& reader_type_;
  ProfileTables& profile_;
  Notes notes_;
  Child child_;
  ByteSink take_;
  std::string header_;
  Output to_child_;
  Options writer_options_;
  std::unique_ptr<Writer> encoder_;

  Outlet* out_ = nullptr;
  OpenedInput opened_;
  std::unique_ptr<RecordParser> parser_;
  std::string pending_;
  Lines lines_;
  Batch batch_;
  std::uint64_t lines_before_ = 0;
  std::uint64_t emitted_ = 0;
  std::map<Tally, std::uint64_t> tallies_;
};

}  // namespace

}  // namespace stackpipe::exec

stackpipe::FilterType stackpipe::exec_filter(const WriterType& samples_writer,
                                             const ReaderType& samples_reader) {
  return {.about = exec::about("Runs a program that gets and writes samples as JSON Lines",
                               "exec: [python3, examples/exec/mask_ids.py]"),
          .needs = always({.order = Order::global, .labels = WantedLabels::all(), .lines = true}),
          .make =
              [samples_writer, samples_reader](const Options& options, ProfileTables& profile) {
                return std::make_unique<exec::ExecFilter>(samples_writer, samples_reader, options, profile);
              },
          .replaces = true};
}
