#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/text/escape.hpp"
#include "core/text/fingerprint_cache.hpp"
#include "readers/jfr/forms.hpp"
#include "readers/jfr/survey.hpp"
#include "readers/jfr/weights.hpp"
#include "readers/shared/clock_time.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::jfr {
namespace {

/// Returns the event type of a line such as `jdk.ExecutionSample {`.
std::optional<std::string_view> event_opened_by(std::string_view line) {
  return consume_suffix(line, " {") && contains(line, ".") && !contains(line, " ") && !contains(line, "\t")
             ? std::optional(line)
             : std::nullopt;
}

/// Parses `09:45:30.478`, or `09:45:30.478 (2026-01-31)` as JDK 18 and later print it.
std::optional<Time> time_from(std::string_view text) {
  const std::string clock(take_word(text));
  text = trim(text);
  return read_clock_time(
      consume_prefix(text, "(") && consume_suffix(text, ")") ? std::string(text) + ' ' + clock : clock);
}

struct Dialect {
  Symbols& symbols;
  std::string event;
  Time period = 0;
  Time day_start = 0;  ///< A time of day before this one belongs to the next day.
  std::optional<Weight> weight{};
};

class Parser final : public RecordParser {
 public:
  explicit Parser(const Dialect& dialect) : dialect_(dialect) {}

  void parse(const Lines& lines, Batch& out) override {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto event = event_opened_by(lines[i]);
      if (!event) {
        if (!is_blank_or_comment(lines[i])) out.skip(lines, i, "not part of an event");
        continue;
      }
      const std::size_t first = i;
      while (i + 1 < lines.size() && lines[i] != "}" && !event_opened_by(lines[i + 1])) ++i;
      if (lines[i] != "}" && i + 1 == lines.size() && lines.ending() != Lines::Ending::more_follows) {
        out.cut_off(first, lines[first]);
      } else if (*event != dialect_.event) {
        out.tally({counter("jfr.other_event"), printable(*event)});
      } else if (lines[i] != "}") {
        out.skip(first, "an event needs its closing brace", lines[first]);
      } else {
        take_event(lines, first, i, out);
      }
    }
  }

 private:
  void take_event(const Lines& lines, std::size_t first, std::size_t last, Batch& out) {
    std::optional<Time> time;
    std::optional<std::string_view> weight_text;
    ThreadText thread;
    Labels labels;
    bool is_in_stack = false;
    frames_.clear();
    for (std::size_t i = first + 1; i < last; ++i) {
      std::string_view line = trim_left(lines[i]);
      if (line == "stackTrace = [" || line == "]") {
        is_in_stack = line != "]";
      } else if (is_in_stack && !line.empty()) {
        frames_.push_back(frame_for(line));
      } else if (!weight_text && dialect_.weight && line.starts_with(weight_start_)) {
        weight_text = line.substr(weight_start_.size());
      } else if (consume_prefix(line, "startTime = ")) {
        time = time_from(line);
      } else if (consume_prefix(line, "sampledThread = \"") || consume_prefix(line, "eventThread = \"")) {
        thread.name = line.substr(0, line.rfind('"'));
        line.remove_prefix(thread.name.size());
        const bool is_outside_java = contains(line, "osThreadId");
        const std::size_t equals = line.rfind("= ");
        line = equals == npos ? "" : line.substr(equals + 2);
        thread.tid =
            parse_integer<std::int64_t>(line.substr(0, line.find_first_of(",)"))).value_or(unknown_id);
        // The text is read in pieces, so the Java ids that are still to come are not known.
        if (is_outside_java && thread.tid > 0 && thread.tid < system_thread_offset)
          thread.tid += system_thread_offset;
      } else if (consume_prefix(line, "state = \"")) {
        consume_prefix(line, "STATE_");
        labels.emplace_back("state", take_until(line, '"'));
      }
    }
    if (!time) return out.skip(first, "an event needs a startTime", lines[first]);
    if (dialect_.weight && !dialect_.weight->state.empty())
      labels.emplace_back("state", dialect_.weight->state);
    std::reverse(frames_.begin(), frames_.end());
    add({.line = first,
         .time = *time + (*time < dialect_.day_start ? 24 * one_hour : 0),
         .period = dialect_.period,
         .thread = dialect_.symbols.intern(thread),
         .labels = dialect_.symbols.intern(labels)},
        weight_text, out);
  }

  void add(Record record, std::optional<std::string_view> weight_text, Batch& out) {
    const Value once = Value::whole(1);
    if (!dialect_.weight) return out.add(record, frames_, std::array{once});
    const Weight& weight = *dialect_.weight;
    // The JDK leaves out a duration of 0.
    const auto amount = weight_text                             ? weight.parse(*weight_text)
                        : weight.kind == Weight::Kind::duration ? std::optional(Value{})
                                                                : std::nullopt;
    if (!amount)
      return out.skip(record.line, fmt::format("the event's {} is missing or is no amount", weight.field),
                      weight_text.value_or(""));
    if (weight.kind == Weight::Kind::count) return out.add(record, frames_, std::array{*amount});
    record.is_wait = weight.kind == Weight::Kind::duration;
    if (record.is_wait)
      record.period = static_cast<Time>(std::clamp<Int128>(amount->billionths() / billion, 1, INT64_MAX));
    out.add(record, frames_, std::array{once, *amount});
  }

  /// Interns a line such as `java.util.TimSort.mergeLo(int, int) line: 721`.
  FrameId frame_for(std::string_view line) {
    return known_.get(Fingerprint::of(line), [&] {
      if (line == "...") return dialect_.symbols.intern(FrameText{truncated_name});
      const std::string_view name = take_until(line, '(');
      return dialect_.symbols.intern(
          FrameText{.name = name,
                    .line = parse_integer<std::uint32_t>(take_last_word(line)).value_or(0),
                    .kind = CodeKind::jit});
    });
  }

  const Dialect& dialect_;
  std::string weight_start_ = dialect_.weight ? std::string(dialect_.weight->field) + " = " : "";
  FingerprintCache<FrameId> known_;
  std::vector<FrameId> frames_;
};

bool starts_record(std::string_view line, std::string_view /*previous*/) {
  return event_opened_by(line).has_value();
}

/// Sets `day_start` and `period`. The text states no period, so the median gap within threads is used.
void settle_times(const Lines& head, Dialect& dialect) {
  Batch batch;
  Parser(dialect).parse(head, batch);
  const bool has_dates = !batch.entries().empty() && batch.entries()[0].record.time > 24 * one_hour;
  if (!batch.entries().empty() && !has_dates) dialect.day_start = batch.entries()[0].record.time - one_hour;
  std::map<ThreadId, Time> last_times;
  std::vector<Time> gaps;
  for (const Batch::Entry& entry : batch.entries()) {
    Time& last = last_times.try_emplace(entry.record.thread, entry.record.time).first->second;
    if (const Time before = std::exchange(last, entry.record.time); last > before)
      gaps.push_back(last - before);
  }
  dialect.period = median_of(std::move(gaps));
}

/// Returns whether the events of a type print a duration, or nullopt if `lines` has no such event.
std::optional<bool> show_duration(const Lines& lines, std::string_view event) {
  std::optional<bool> found;
  for (std::size_t i = 0; i < lines.size() && found != true; ++i) {
    if (event_opened_by(lines[i]) == event)
      found = i + 2 < lines.size() && trim_left(lines[i + 2]).starts_with("duration = ");
  }
  return found;
}

}  // namespace

OpenedInput open_text(const OpenRequest& request) {
  Dialect dialect{request.symbols, event_in(request.options)};
  while (!show_duration(request.head.lines(), dialect.event) && request.head.grow()) {
  }
  dialect.weight =
      weight_of(dialect.event, show_duration(request.head.lines(), dialect.event).value_or(false));
  settle_times(request.head.lines(), dialect);
  Contents contents{.format = "jfr",
                    .sources = {{.name = request.name,
                                 .timing = Timing::clock,
                                 .event = {.name = dialect.event,
                                           .period_origin = dialect.period > 0 ? PeriodOrigin::estimated
                                                                               : PeriodOrigin::unknown,
                                           .period = dialect.period}}}};
  Source& source = contents.sources[0];
  if (dialect.weight && dialect.weight->kind != Weight::Kind::count) {
    contents.metrics.push_back(dialect.weight->metric());
    contents.default_metric = 1;
    request.notes.remark("jfr print rounds sizes and durations to about three digits");
  }
  apply_frequency(request.options, source);
  if (dialect.weight && dialect.weight->kind == Weight::Kind::duration) describe_waits(source);
  apply_max_gap(request.options, source);
  dialect.period = source.event.period;
  return {contents, std::make_unique<DialectReader<Parser, Dialect>>(dialect, starts_record)};
}

Likeness sniff_text(const Head& head) {
  const Lines& lines = head.lines();
  for (std::size_t i = 0; i + 1 < std::min<std::size_t>(lines.size(), 100); ++i) {
    if (!event_opened_by(lines[i]) || !trim_left(lines[i + 1]).starts_with("startTime = ")) continue;
    bool is_in_event = false;
    const auto fits = [&](std::string_view line) {
      return std::exchange(is_in_event, line != "}" && (is_in_event || event_opened_by(line))) || is_in_event;
    };
    return weigh_lines(head, fits).likeness();
  }
  return Likeness::none;
}

}  // namespace stackpipe::jfr
