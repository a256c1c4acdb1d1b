#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::calls {
namespace {

struct CallLine {
  std::string_view name;
  Decimal time;
  CallEvent event;
};

std::string_view without_separator(std::string_view text) {
  text = trim_right(text);
  consume_suffix(text, ",");
  return trim_right(text);
}

std::string_view take_last_field(std::string_view& line) {
  const std::size_t start = line.find_last_of(" \t,") + 1;
  const std::string_view field = line.substr(start);
  line = without_separator(line.substr(0, start));
  return field;
}

/// `NAME TIME b|e`, read from the right, as a name may hold anything.
std::optional<CallLine> parse_call(std::string_view line) {
  const std::string word = to_lower(take_last_field(line));
  const bool begins = word == "b" || word == "begin" || word == "start";
  if (!begins && word != "e" && word != "end") return std::nullopt;
  const auto time = parse_decimal(take_last_field(line));
  line = trim_left(line);

  if (!time || line.empty()) return std::nullopt;
  return CallLine{line, *time, begins ? CallEvent::begin : CallEvent::end};
}

/// A spreadsheet puts a name with a comma in quotes, and doubles those in it.
std::string unquoted(std::string_view name) {
  if (name.size() <= 2 || name.front() != '"' || name.back() != '"') return std::string(name);
  std::string plain;
  for (std::size_t at = 1; at + 1 < name.size(); at += name.substr(at, 2) == R"("")" ? 2U : 1U)
    plain += name[at];
  return plain;
}

class CallsParser final : public RecordParser {
 public:
  CallsParser(Symbols& symbols, ThreadId thread, std::int64_t unit)
      : symbols_(symbols), thread_(thread), unit_(unit) {}

  void parse(const Lines& lines, Batch& out) override {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto call = parse_call(lines[i]);
      const auto time = call ? scale_to_whole(call->time, unit_) : std::nullopt;
      if (time) {
        const FrameId frame = known_.get(Fingerprint::of(call->name),
                                         [&] { return symbols_.intern(FrameText{unquoted(call->name)}); });
        add_call_event(out, call->event, {.line = i, .time = *time, .thread = thread_}, frame);
      } else if (call) {
        out.skip(lines, i, "the time is past 292 years; is time_unit right?");
      } else if (!is_blank_or_comment(lines[i])) {
        out.skip(lines, i, "not NAME TIME b|e");
      }
    }
  }

 private:
  Symbols& symbols_;
  ThreadId thread_;
  std::int64_t unit_;
  FingerprintCache<FrameId> known_;
};

class CallsReader final : public RecordReader {
 public:
  CallsReader(Symbols& symbols, ThreadId thread, std::int64_t unit)
      : symbols_(symbols), thread_(thread), unit_(unit) {}

  [[nodiscard]] std::unique_ptr<RecordParser> make_parser() const override {
    return std::make_unique<CallsParser>(symbols_, thread_, unit_);
  }

 private:
  Symbols& symbols_;
  ThreadId thread_;
  std::int64_t unit_;
};

Likeness sniff(const Head& head) {
  Evidence evidence;
  for (std::size_t i = 0; i < std::min<std::size_t>(head.lines().size(), 200); ++i) {
    if (!is_blank_or_comment(head.lines()[i])) evidence.add(parse_call(head.lines()[i]).has_value());
  }
  return evidence.likeness();
}

OpenedInput open(const OpenRequest& request) {
  const Options& options = request.options;
  const std::int64_t unit = nanoseconds_in(options.text("time_unit")).value();
  CallLog log{.unit = unit, .end_tick = options.flag("end_inclusive") ? unit : 0};
  if (options.is_given("trace_end")) {
    log.closing_time = scale_to_whole(parse_decimal(options.text("trace_end")).value(), unit);
    if (!log.closing_time) options.reject("trace_end is past 292 years", "trace_end");
  }
  const Contents contents{.format = "calls",
                          .sources = {CallLog::source(request.name)},
                          .metrics = {Metric::samples(), {"time", options.text("time_unit")}},
                          .default_metric = 1,
                          .call_log = log};
  return {contents,
          std::make_unique<CallsReader>(request.symbols, request.symbols.intern(ThreadText{}), unit)};
}

}  // namespace
}  // namespace stackpipe::calls

stackpipe::ReaderType stackpipe::calls_reader() {
  return {
      .about = {.name = "calls",
                .summary = "A log of 'NAME TIME b' and 'NAME TIME e' lines, from instrumented code",
                .example = "calls: {path: app.log, time_unit: ms}",
                .options = {time_unit_option("us"),
                            {.name = "trace_end",
                             .type = OptionType::number,
                             .help =
                                 "When calls that never end are closed, in place of the last event's time."},
                            {.name = "end_inclusive",
                             .type = OptionType::flag,
                             .default_value = "false",
                             .help = "A call still runs during the tick of its end."}}},
      .sniff = calls::sniff,
      .open = calls::open,
      .sample = "main 0 b\nparse 10 b\nparse 40 e\nmain 50 e\n"};
}
