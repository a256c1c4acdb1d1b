#pragma once

#include <fmt/core.h>

#include "core/io/chunker.hpp"
#include "core/text/escape.hpp"
#include "plugins/native/instance.hpp"

namespace stackpipe::native {

/// All that an instance is opened with. Each worker opens one of its own.
struct Opening {
  const Declaration& declaration;
  Options options;
  std::string name;
  std::string head;
  Symbols& symbols;
  Limits limits;
};

/// A plugin's reader at work: it feeds it, and serves and checks its calls.
class ReaderInstance final : public Instance, public RecordParser {
 public:
  explicit ReaderInstance(std::shared_ptr<const Opening> opening)
      : Instance(opening->declaration, &opening->options), opening_(std::move(opening)) {
    place = opening_->name;
    serve<&ReaderInstance::on_head>(head);
    serve<&ReaderInstance::on_add_metric>(add_metric);
    serve<&ReaderInstance::on_set_period>(set_period);
    serve<&ReaderInstance::on_allow_splitting>(allow_splitting);
    serve<&ReaderInstance::on_intern_frame>(intern_frame);
    serve<&ReaderInstance::on_intern_thread>(intern_thread);
    serve<&ReaderInstance::on_intern_labels>(intern_labels);
    serve<&ReaderInstance::on_add_samples>(add_samples);
    serve<&ReaderInstance::on_skip>(skip);
    serve<&ReaderInstance::on_leave_out>(leave_out);

    Source& source = contents_.sources[0];
    source.timing = declaration.has(SP_HAS_TIMES)  ? Timing::clock
                    : declaration.has(SP_IN_ORDER) ? Timing::sequence
                                                   : Timing::none;
    if (declaration.has(SP_NOT_SAMPLED)) source.counting = Counting::records;
    open_instance();
    is_opening_ = false;
    has_frequency_ = source.timing != Timing::none && apply_frequency(opening_->options, source);
    if (source.timing == Timing::clock) apply_max_gap(opening_->options, source);
  }

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] bool may_split() const { return may_split_; }

  void parse(const Lines& lines, Batch& out) override {
    read_lines(lines, 0, out);
    finish(out);
  }

  void read_all(ByteSource& input, Batch& out) {
    if (declaration.has(SP_READS_BYTES)) {
      out_ = &out;
      std::string block(Chunker::usual_size, '\0');
      while (const std::size_t size = input.fill(block.data(), block.size())) {
        const sp_text bytes{block.data(), size};
        call(component.read, state, &bytes, std::size_t{1});
      }
    } else {
      for_each_piece(input, opening_->limits, out,
                     [&](const Lines& lines, std::uint64_t first) { read_lines(lines, first, out); });
      // Their text is gone.
      first_line_ += texts_.size() - std::min<std::size_t>(texts_.size(), 1);
      texts_.clear();
    }
    finish(out);
  }

  std::size_t find_cut(std::string_view lines) {
    if (component.cut == nullptr) return line_start(lines, lines.size() - 1);
    const std::size_t cut = call(component.cut, state, text_of(lines));
    if (cut > lines.size() || (cut > 0 && lines[cut - 1] != '\n'))
      throw RunError(
          fmt::format("{}: {} cut the input where no line starts", printable(place), declaration.title));
    return cut;
  }

 private:
  void read_lines(const Lines& lines, std::uint64_t first, Batch& out) {
    out_ = &out;
    first_line_ = first;
    last_may_be_cut_ = lines.size() > 0 && lines.may_be_cut(lines.size() - 1);
    texts_.resize(lines.size());
    for (std::size_t i = 0; i < texts_.size(); ++i) texts_[i] = text_of(lines[i]);
    call(component.read, state, texts_.data(), texts_.size());
  }

  void finish(Batch& out) {
    out_ = &out;
    call(component.finish, state);
    for (const std::string& warning : take_warnings()) out.warn(warning);
    out_ = nullptr;
  }

  void require_opening(const std::string& function) const {
    if (!is_opening_) throw Fault("it called " + function + " after open");
  }

  Batch& batch_for(const char* function) {
    if (out_ == nullptr) throw Fault(fmt::format("it called {} outside read and finish", function));
    return *out_;
  }

  sp_text on_head() {
    require_opening("head");
    return text_of(opening_->head);
  }

  void on_add_metric(const char* name, const char* unit) {
    require_opening("add_metric");
    const Metric added{or_empty(name), or_empty(unit)};
    for (const Metric& other : contents_.metrics) {
      if (added.name.empty() || other.name == added.name)
        throw Fault("a metric needs a name of its own, not " + in_quotes(added.name));
    }
    contents_.metrics.push_back(added);
    contents_.default_metric = 1;
  }

  void on_set_period(std::int64_t nanoseconds) {
    require_opening("set_period");
    if (nanoseconds <= 0) throw Fault("a period must be above 0");
    contents_.sources[0].period = nanoseconds;
    contents_.sources[0].period_origin = PeriodOrigin::stated;
  }

  void on_allow_splitting() {
    require_opening("allow_splitting");
    if (declaration.has(SP_READS_BYTES)) throw Fault("only lines can be split");
    may_split_ = true;
  }

  sp_id on_intern_frame(const sp_frame* given) { return intern(required(given), opening_->symbols); }

  sp_id on_intern_thread(const sp_thread* given) {
    required(required(given).name.data, given->name.size);
    return thread_ids.issue(
        opening_->symbols.intern(ThreadText{{}, given->pid, given->tid, view(given->name)}));
  }

  sp_id on_intern_labels(const sp_label* given, std::size_t count) {
    Labels labels;
    for (const sp_label& pair : required(given, count)) {
      for (const sp_text& text : {pair.key, pair.value}) required(text.data, text.size);
      labels.emplace_back(view(pair.key), view(pair.value));
    }
    return labels.empty() ? 0 : labels_ids.issue(opening_->symbols.intern(std::move(labels)));
  }

  void on_add_samples(const sp_sample* samples, std::size_t count) {
    Batch& out = batch_for("add_samples");
    if (declaration.has(SP_READS_BYTES)) out.count_lines(count);
    for (const sp_sample& sample : required(samples, count)) {
      frames_.clear();
      for (const sp_id id : required(sample.frames, sample.depth)) frames_.push_back(frame_ids.redeem(id));
      take_values(required(sample.values, sample.value_count));
      out.add(record_of(sample), frames_, values_);
    }
    if (declaration.has(SP_READS_BYTES)) first_line_ += count;
  }

  void take_values(std::span<const sp_amount> amounts) {
    if (amounts.size() > contents_.metrics.size())
      throw Fault(fmt::format("a sample has {} values, and with samples there are {}", amounts.size(),
                              count_of(contents_.metrics.size(), "metric")));
    values_.clear();
    for (const sp_amount& amount : amounts) {
      if (amount.billionths >= billion) throw Fault("an amount has a billion billionths or more");
      values_.push_back(Value::whole(amount.whole) + Value::from_billionths(amount.billionths));
    }
    if (values_.empty()) values_.push_back(Value::whole(1));
  }

  Record record_of(const sp_sample& sample) {
    const Source& source = contents_.sources[0];
    if (sample.period < 0) throw Fault("a sample has a negative period");
    if (sample.time != 0 && source.timing != Timing::clock)
      throw Fault("a sample has a time, and the flag SP_HAS_TIMES is not set");
    if (sample.thread == 0 && !nameless_) nameless_ = opening_->symbols.intern(ThreadText{});
    return {.line = first_line_,
            .time = sample.time,
            .period = sample.period == 0 || has_frequency_ ? source.period : sample.period,
            .thread = sample.thread != 0 ? thread_ids.redeem(sample.thread) : nameless_.value_or(ThreadId{}),
            .labels = sample.labels != 0 ? labels_ids.redeem(sample.labels) : LabelsId::none};
  }

  void on_skip(std::size_t index, const char* cause) {
    Batch& out = batch_for("skip");
    const std::string complaint = printable(or_empty(cause));
    if (declaration.has(SP_READS_BYTES)) {
      out.count_lines(1);
      return out.skip(first_line_++, complaint, "");
    }
    if (texts_.empty()) return out.skip(first_line_, complaint, "");
    if (index >= texts_.size()) throw Fault(fmt::format("it skipped line {} of {}", index, texts_.size()));
    const std::string_view line = view(texts_[index]);
    if (declaration.has(SP_NO_COMMENTS) ? line.empty() : is_blank_or_comment(line)) return;
    if (last_may_be_cut_ && index + 1 == texts_.size()) return out.cut_off(first_line_ + index, line);
    out.skip(first_line_ + index, complaint, line);
  }

  void on_leave_out(std::uint64_t count, const char* which) {
    if (count > 0)
      batch_for("leave_out").tally({Tally::Kind::left_out, "record", printable(or_empty(which))}, count);
  }

  std::shared_ptr<const Opening> opening_;
  Contents contents_{.format = declaration.about.name, .sources = {{.name = opening_->name}}};
  bool is_opening_ = true;
  bool may_split_ = false;
  bool has_frequency_ = false;
  std::optional<ThreadId> nameless_;

  Batch* out_ = nullptr;
  std::vector<sp_text> texts_;
  std::uint64_t first_line_ = 0;  ///< For bytes, the number of records so far.
  bool last_may_be_cut_ = false;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
};

}  // namespace stackpipe::native
