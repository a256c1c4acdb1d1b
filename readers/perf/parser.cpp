#include "readers/perf/parser.hpp"

#include <array>
#include <utility>

#include "core/text/escape.hpp"
#include "readers/perf/frame_table.hpp"
#include "readers/perf/header_parts.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::perf {
namespace {

class Parser final : public RecordParser {
 public:
  explicit Parser(const Dialect& dialect)
      : dialect_(dialect), layout_(dialect_.layout), symbols_(dialect.symbols), table_(symbols_) {}

  void parse(const Lines& lines, Batch& out) override {
    lines_ = &lines;
    out_ = &out;
    state_ = State::between_samples;
    // Hashing a block of lines first lets their cache slots be prefetched before they are needed.
    std::array<Fingerprint, 64> keys;
    for (std::size_t first = 0; first < lines.size(); first += keys.size()) {
      const std::size_t count = std::min(keys.size(), lines.size() - first);
      for (std::size_t i = 0; i < count; ++i) keys[i] = key_if_frame(lines[first + i]);
      if (lines.may_be_cut(first + count - 1)) keys[count - 1] = {};
      for (std::size_t i = 0; i < count; ++i) take_line(first + i, keys[i]);
    }
    if (lines.ending() != Lines::Ending::more_follows && !after_blank_) judge_unclosed_sample();
    end_sample();
    if (stacks_at_limit_ > 0) {
      out.tally({counter("perf.at_max_stack")}, std::exchange(stacks_at_limit_, 0));
    }
    for (const auto& [event, count] : std::exchange(other_events_, {})) {
      const std::string as_yaml = contains(event, ",") ? json_string(event) : std::string(event);
      out.tally({counter("perf.other_event"), printable(event), printable(as_yaml)}, count);
    }
  }

 private:
  enum class State { between_samples, in_sample, in_unwanted_record };

  /// The cached meaning of the text before a header's time. TailFrame is that of the text after it.
  struct Who {
    ThreadId thread;
    LabelsId labels;
  };
  using TailFrame = std::optional<FrameTable::Meaning>;

  [[nodiscard, gnu::flatten]] Fingerprint key_if_frame(std::string_view line) const {
    if (line.empty() || (line.front() != '\t' && layout_.frames_have_tabs)) return {};
    // The address changes with each compilation of JIT code, and tells no more than whether it is the
    // kernel's.
    const bool skips_address = layout_.has_callchains && has_padded_address(line);
    Fingerprint key = Fingerprint::of(skips_address ? line.substr(padded_address_end) : line);
    if (skips_address) key.low += line.starts_with("\tffff") ? 2 : 1;
    known_lines_.prefetch(key);
    return key;
  }

  void take_line(std::size_t index, Fingerprint key) {
    const bool has_key = key.high != 0;
    if (const auto* known = has_key ? known_lines_.find(key) : nullptr) return take_frame(index, *known);
    const std::string_view line = (*lines_)[index];
    if (line.empty()) {
      if (lines_->is_cut_in_indentation(index) && (layout_.has_callchains || dialect_.has_one_sample) &&
          !after_blank_ && !only_tail_frame_)
        drop_cut_sample();
      after_blank_ = true;
    } else if (line.front() == '\t' || !take_known_header(index, line)) {
      take_unknown_line(index, line, has_key ? std::optional(key) : std::nullopt);
    }
  }

  bool take_known_header(std::size_t index, std::string_view line) {
    const auto parts = HeaderParts::of(line);
    if (!parts || (dialect_.sums_periods && !parts->period) || lines_->may_be_cut(index)) return false;
    const Who* const who = known_starts_.find(Fingerprint::of(parts->before_time));
    const TailFrame* const frame = known_ends_.find(Fingerprint::of(parts->from_event));
    if (who == nullptr || frame == nullptr) return false;
    end_sample();
    after_blank_ = false;
    begin_sample(index, *who, parts->time, parts->period);
    take_tail_frame(*frame);
    return true;
  }

  void remember_header(std::size_t index, const Header& header, Who who, TailFrame frame) {
    const auto parts = HeaderParts::of((*lines_)[index]);
    if (!parts || parts->time != header.time || parts->period != header.period ||
        parts->from_event.data() != header.event.data())
      return;
    known_starts_.get(Fingerprint::of(parts->before_time), [&] { return who; });
    known_ends_.get(Fingerprint::of(parts->from_event), [&] { return frame; });
  }

  void take_unknown_line(std::size_t index, std::string_view text, std::optional<Fingerprint> key) {
    const Line line = classify(text, layout_);
    if (const auto* header = std::get_if<Header>(&line)) {
      take_header(index, *header);
    } else if (const auto* frame = std::get_if<FrameLine>(&line)) {
      const FrameTable::Meaning meaning = table_.meaning_of(*frame);
      if (key) known_lines_.insert(*key, meaning);
      take_frame(index, meaning);
      if (lines_->may_be_cut(index) && lacks_module(*frame)) drop_cut_sample();
    } else if (const auto* source = std::get_if<SourceLine>(&line)) {
      end_sample_if_closed();
      if (state_ == State::in_sample && !frames_.empty())
        frames_.back() = table_.locate(frames_.back(), *source, text);
    } else if (const auto* other = std::get_if<OtherLine>(&line)) {
      // A broken header passes for a comment if its thread's name starts with #.
      resembles_header(text) && trim_left(text).starts_with('#') ? reject_header(index)
                                                                 : end_sample_if_closed();
      after_blank_ = after_blank_ || other->ends_sample;
    } else {
      take_malformed(index, text);
    }
  }

  [[nodiscard]] bool lacks_module(const FrameLine& frame) const {
    return layout_.has_modules && frame.module.empty() && !frame.is_inlined;
  }

  void take_malformed(std::size_t index, std::string_view text) {
    if (lines_->may_be_cut(index) && layout_.has_callchains && !after_blank_ && is_blank(text.front()))
      drop_cut_sample();
    // A bad line counts as noise, such as a warning from perf, only in a chain that a blank line will close.
    const bool is_inside_chain = !after_blank_ && !only_tail_frame_ && layout_.closes_callchains;
    if (!is_inside_chain || resembles_header(text)) return reject_header(index);
    out_->skip(*lines_, index, "neither a sample's first line nor a frame");
  }

  /// Skips a bad header and ends the current sample, so that the frames below are not added to that sample.
  void reject_header(std::size_t index) {
    const bool is_broken_frame = (*lines_)[index].front() == '\t' && !after_blank_ && !only_tail_frame_;
    if (!is_broken_frame) end_sample();
    out_->skip(*lines_, index, "neither a sample's first line nor a frame");
  }

  [[nodiscard]] bool resembles_header(std::string_view text) const {
    if (text.starts_with("# ")) return false;
    // A header above a call chain ends in its event, which need not be the event that is being read.
    const bool ends_in_event = trim(text).ends_with(':') && std::ranges::any_of(text, is_digit);
    return ends_in_event || (!dialect_.event.empty() && contains(text, ' ' + dialect_.event + ':')) ||
           HeaderParts::of(text);
  }

  void end_sample_if_closed() {
    if (after_blank_ && !layout_.is_double_spaced) end_sample();
  }

  [[gnu::always_inline]] void take_frame(std::size_t index, FrameTable::Meaning meaning) {
    if (after_blank_ || state_ != State::in_sample || only_tail_frame_) {
      if (!make_way_for_frame(index)) return;
    }
    table_.append(meaning, frames_);
  }

  /// Handles the unusual states before a frame line. Returns false if the frame must be discarded.
  bool make_way_for_frame(std::size_t index) {
    const bool follows_blank = std::exchange(after_blank_, false);
    if (std::exchange(only_tail_frame_, false)) frames_.clear();
    if (!layout_.has_headers && (follows_blank || state_ == State::between_samples)) {
      end_sample();
      begin_sample(index, who_is(Header{}), 0, std::nullopt);
    } else if (follows_blank && !frames_.empty() && !layout_.is_double_spaced) {
      end_sample();
    }
    if (state_ == State::between_samples) out_->skip(*lines_, index, "a frame without a sample");
    return state_ == State::in_sample;
  }

  void take_header(std::size_t index, const Header& header) {
    end_sample();
    after_blank_ = false;
    state_ = State::in_unwanted_record;
    if (header.is_side_band) return note_side_band(trim_left(header.tail));
    if (lines_->may_be_cut(index) && layout_.has_callchains) return out_->cut_off(index, (*lines_)[index]);
    if (!dialect_.selects(header.event)) {
      ++other_events_[name_to_choose(header.event)];
      return;
    }
    if (dialect_.sums_periods && !header.period)
      return out_->skip(*lines_, index, "the sample has no period");
    const auto frame = parse_frame(frame_in_tail(header.tail), layout_);
    if (lines_->may_be_cut(index) && layout_.has_modules && (!frame || lacks_module(*frame))) {
      return out_->cut_off(index, (*lines_)[index]);
    }
    const Who who = who_is(header);
    const TailFrame tail_frame = frame ? TailFrame(table_.meaning_of(*frame)) : std::nullopt;
    begin_sample(index, who, header.time.value_or(0), header.period);
    take_tail_frame(tail_frame);
    // A cut-off line may seem to end in a module, because a name such as `operator()` looks like one.
    if (lines_->may_be_cut(index) &&
        !(frame && (frame->module.starts_with('/') || frame->module.starts_with('['))))
      out_->warn_of_open_line();
    remember_header(index, header, who, tail_frame);
  }

  /// Returns the value of the option `event` that would select `event`, on all core types if possible.
  [[nodiscard]] std::string_view name_to_choose(std::string_view event) const {
    const bool is_of_other_core = plain_event_name(event) == plain_event_name(dialect_.event);
    return without_core_type(event).empty() || is_of_other_core ? event : plain_event_name(event);
  }

  void note_side_band(std::string_view record) {
    if (record.starts_with("PERF_RECORD_LOST")) out_->tally({counter("perf.lost")});
    if (record.starts_with(trace_error)) out_->tally({counter("perf.trace_error")});
  }

  void take_tail_frame(TailFrame frame) {
    if (frame) table_.append(*frame, frames_);
    only_tail_frame_ = frame.has_value();
  }

  void begin_sample(std::size_t index, Who who, Time time, std::optional<std::uint64_t> printed_period) {
    state_ = State::in_sample;
    const std::uint64_t printed = printed_period.value_or(0);
    values_[1] = Value::whole(printed);
    const Time period = dialect_.periods_are_time
                            ? static_cast<Time>(std::min<std::uint64_t>(printed, INT64_MAX))
                            : dialect_.period;
    record_ = {index, dialect_.times_are_gaps ? 0 : time, period, who.thread, who.labels};
    if (time == Header::end_of_time) [[unlikely]]
      place_untimed_sample();
  }

  void place_untimed_sample() {
    record_.time = 0;
    if (!dialect_.has_clock) return;
    // Placed one nanosecond before the first sample, this sample takes no time from any other.
    record_.time = dialect_.first_time - 1;
    record_.period = 1;
    out_->tally({counter("perf.untimed")});
  }

  Who who_is(const Header& header) {
    const auto intern = [&] {
      // Guests have ids of their own, so the machine stands in for the process.
      const std::int64_t pid =
          header.guest.empty() ? header.pid : parse_integer<std::int64_t>(header.guest).value_or(header.pid);
      return symbols_.intern(ThreadText{{}, pid, header.tid, header.comm});
    };
    return {threads_.get(Fingerprint::of(header.thread_text), intern),
            header.cpu ? cpu_label(*header.cpu) : LabelsId::none};
  }

  LabelsId cpu_label(std::uint32_t cpu) {
    LabelsId& labels = cpu_labels_[cpu];
    if (labels == LabelsId::none) labels = symbols_.intern(Labels{{"cpu", std::to_string(cpu)}});
    return labels;
  }

  void end_sample() {
    if (state_ == State::in_sample) {
      if (frames_.size() == default_max_stack && dialect_.may_be_cut_at_127) {
        ++stacks_at_limit_;
        frames_.push_back(symbols_.intern(FrameText{truncated_name}));
      }
      std::reverse(frames_.begin(), frames_.end());
      out_->add(record_, frames_, std::span(values_).first(dialect_.sums_periods ? 2 : 1));
    }
    state_ = State::between_samples;
    frames_.clear();
    only_tail_frame_ = false;
  }

  /// perf ends each call chain with a blank line, but editors and scripts drop the last.
  void judge_unclosed_sample() {
    if (state_ != State::in_sample || only_tail_frame_) return;
    // The first call chain may be the one that is missing.
    if (!layout_.has_callchains) return dialect_.has_one_sample ? out_->warn_of_open_record() : void();
    if (lines_->ending() == Lines::Ending::cut || frames_.empty()) return drop_cut_sample();
    out_->warn_of_open_record();
  }

  /// Drops a cut-off sample. Its outer frames are missing, so it would be drawn in the wrong place.
  void drop_cut_sample() {
    if (state_ == State::in_sample) out_->cut_off(record_.line, (*lines_)[record_.line]);
    state_ = State::in_unwanted_record;
  }

  const Dialect dialect_;
  const Layout& layout_;
  Symbols& symbols_;
  FrameTable table_;
  FingerprintCache<FrameTable::Meaning> known_lines_;  ///< A few thousand lines repeat millions of times.
  FingerprintCache<Who> known_starts_;
  FingerprintCache<TailFrame> known_ends_;
  FingerprintCache<ThreadId> threads_;
  IdMap<std::uint32_t, LabelsId> cpu_labels_;

  const Lines* lines_ = nullptr;
  Batch* out_ = nullptr;
  std::map<std::string_view, std::uint64_t> other_events_;
  std::uint64_t stacks_at_limit_ = 0;
  State state_ = State::between_samples;
  bool after_blank_ = false;
  bool only_tail_frame_ = false;  ///< `frames_` came from the header, and a call chain would replace them.
  Record record_;
  std::vector<FrameId> frames_;
  std::array<Value, 2> values_{Value::whole(1), Value{}};
};

}  // namespace

bool Dialect::selects(std::string_view printed_event) const {
  if (!layout.has_event || printed_event == event) return true;
  if (event_is_plain) return plain_event_name(printed_event) == event;
  return stands_for_all_cores && !without_core_type(event).empty() &&
         without_core_type(event) == without_core_type(printed_event);
}

std::unique_ptr<RecordReader> make_reader(const Dialect& dialect) {
  const auto starts_record = [layout = dialect.layout](std::string_view line, std::string_view previous) {
    if (line.empty()) return false;
    return layout.has_headers ? std::holds_alternative<Header>(classify(line, layout)) : previous.empty();
  };
  return std::make_unique<DialectReader<Parser, Dialect>>(dialect, starts_record);
}

}  // namespace stackpipe::perf
