#include <fmt/core.h>

#include <map>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/json/parser.hpp"
#include "readers/json/records.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::chrome {
namespace {

constexpr std::int64_t microsecond = 1000;

/// Comment lines count as space.
std::string_view after_space(std::string_view text) {
  for (;; take_until(text, '\n')) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(json_space)));
    if (!text.starts_with('#')) return text;
  }
}

/// Where the array of events opens: 0 for a bare one, npos if the head does not show it.
std::size_t events_offset(std::string_view text) {
  if (after_space(text).starts_with('[')) return 0;
  constexpr std::string_view key = R"("traceEvents")";
  for (std::size_t at = after_space(text).starts_with('{') ? text.find(key) : npos; at != npos;
       at = text.find(key, at + 1)) {
    std::string_view rest = after_space(text.substr(at + key.size()));
    if (consume_prefix(rest, ":") && after_space(rest).starts_with('['))
      return text.size() - after_space(rest).size();
  }
  return npos;
}

std::optional<Time> time_in(const JsonValue& event, std::string_view key) {
  const auto number = parse_decimal(text_in(&event, key));
  return number ? scale_to_whole(*number, microsecond) : std::nullopt;
}

/// The end is rounded and not the length, or a call could overlap the next by a nanosecond and become its
/// caller.
std::optional<Time> length_of(const JsonValue& event, Time start) {
  const auto begin = parse_decimal(text_in(&event, "ts"));
  const auto length = parse_decimal(text_in(&event, "dur"));
  if (!begin || !length || length->billionths < 0 || !scale_to_whole(*length, microsecond))
    return std::nullopt;
  const auto end = scale_to_whole(Decimal{begin->billionths + length->billionths}, microsecond);
  return end ? static_cast<Time>(std::min<Int128>(Int128{*end} - start, INT64_MAX))
             : scale_to_whole(*length, microsecond);
}

class ChromeReader final : public StreamReader {
 public:
  ChromeReader(const OpenRequest& request, std::size_t offset)
      : symbols_(request.symbols), limits_(request.limits), offset_(offset) {}

  void read(ByteSource& input, Batch& out) override {
    const JsonRecords records{.mark = R"("ph")",
                              .offset = offset_,
                              .may_stay_open = [this] { return offset_ == 0 && !has_whole_calls_; },
                              .lost_keys = {{R"("ph":)", {counter("chrome.other_trace")}},
                                            {R"("sf":)", {counter("chrome.samples")}}}};
    read_json_records(input, records, limits_, out, [&](std::string_view text, std::uint64_t line) {
      const JsonValue* const event = parser_.parse(text, line);
      const std::string complaint = event == nullptr ? parser_.complaint() : take_event(*event, line, out);
      if (!complaint.empty()) out.skip(line, complaint, text);
      return event != nullptr;
    });
    for (const auto& [ids, thread] : threads_) {
      const std::string& name = thread.name.empty() ? process_names_[ids.first] : thread.name;
      out.add({.kind = CallEvent::Kind::thread_name,
               .thread = symbols_.intern(ThreadText{{}, ids.first, ids.second, name})});
    }
  }

 private:
  struct Thread {
    ThreadId id{};
    std::string name;
    Time latest = INT64_MIN;  ///< Of its B and E events.
  };

  /// Returns what is wrong with it, if anything.
  std::string take_event(const JsonValue& event, std::uint64_t line, Batch& out) {
    // Some writers end the array with an empty object, to take the last comma.
    if (event.kind == JsonValue::Kind::object && event.extent == 1) return "";
    const std::string_view phase = text_in(&event, "ph");
    const std::string_view name = text_in(&event, "name");
    const JsonValue* const arguments = event.find("args");
    if (phase.empty()) return "an event needs a 'ph'";
    if (phase == "M") {
      if (name == "thread_name") thread_of(event).name = text_in(arguments, "name");
      if (name == "process_name") process_names_[id_in(event, "pid")] = text_in(arguments, "name");
    } else if ((phase == "b" || phase == "e") && name == "Source" && text_in(&event, "cat") == "Source") {
      // From version 19, clang gives the time spent in a header as an async pair.
      return take_call(event, phase == "b" ? 'B' : 'E', line, out);
    } else if (phase != "B" && phase != "E" && phase != "X") {
      out.tally({counter("chrome.other_phase"), in_quotes(phase)});
    } else if (name.starts_with("Total ") && !text_in(arguments, "avg ms").empty()) {
      out.tally({counter("chrome.clang_total")});
    } else {
      return take_call(event, phase.front(), line, out);
    }
    return "";
  }

  std::string take_call(const JsonValue& event, char phase, std::uint64_t line, Batch& out) {
    const auto time = time_in(event, "ts");
    if (!time) return "'ts' must be a number of microseconds";
    Thread& thread = thread_of(event);

    if (phase == 'E' && *time < thread.latest && event.find("name") == nullptr)
      out.tally({counter("chrome.unordered_end")});
    if (phase != 'X') thread.latest = std::max(thread.latest, *time);
    const std::string_view name = text_in(&event, "name");
    const FrameId frame = frame_of(event, name.empty() ? "[unknown]" : name);
    if (phase == 'E') {
      out.add(
          {CallEvent::Kind::end, line, *time, thread.id, name.empty() ? std::nullopt : std::optional(frame)});
      return "";
    }
    // Chrome leaves the length out of a call that was still running.
    const bool is_whole = phase == 'X' && event.find("dur") != nullptr;
    has_whole_calls_ = has_whole_calls_ || is_whole;
    const Time length = is_whole ? length_of(event, *time).value_or(-1) : 0;
    if (length < 0) return "'dur' must be a number of microseconds from 0 up";
    const auto kind = phase == 'B' ? CallEvent::Kind::begin
                      : is_whole   ? CallEvent::Kind::whole_call
                                   : CallEvent::Kind::endless_call;
    out.add({kind, line, *time, thread.id, frame, length});
    return "";
  }

  /// Only py-spy's `filename` is known to be the function's own: another tracer's may be a file that it
  /// opened.
  FrameId frame_of(const JsonValue& event, std::string_view name) {
    const JsonValue* const arguments = event.find("args");
    if (arguments == nullptr || text_in(&event, "cat") != "py-spy")
      return known_.get(Fingerprint::of(name), [&] { return symbols_.intern(FrameText{name}); });
    return symbols_.intern(
        FrameText{.name = name,
                  .file = text_in(arguments, "filename"),
                  .line = parse_whole<std::uint32_t>(text_in(arguments, "line")).value_or(0)});
  }

  /// An id that is a word gets a number far below 0.
  std::int64_t id_in(const JsonValue& event, std::string_view key) {
    const std::string_view text = text_in(&event, key);
    if (text.empty()) return 0;
    const auto number = parse_decimal(text);
    // Addresses serve as thread ids, and wrap around.
    if (number && number->billionths % billion == 0)
      return static_cast<std::int64_t>(number->billionths / billion);
    return word_ids_.try_emplace(std::string(text), INT32_MIN + std::ssize(word_ids_)).first->second;
  }

  Thread& thread_of(const JsonValue& event) {
    const auto [entry, is_new] = threads_.try_emplace({id_in(event, "pid"), id_in(event, "tid")});
    if (is_new) {
      entry->second.id = symbols_.intern(ThreadText{{}, entry->first.first, entry->first.second});
      if (word_ids_.contains(text_in(&event, "tid"))) entry->second.name = text_in(&event, "tid");
    }
    return entry->second;
  }

  Symbols& symbols_;
  Limits limits_;
  std::size_t offset_;
  bool has_whole_calls_ = false;  ///< They are written as they end, so a cut-off file lacks their callers.
  JsonParser parser_{limits_};
  FingerprintCache<FrameId> known_;
  std::map<std::pair<std::int64_t, std::int64_t>, Thread> threads_;
  std::map<std::int64_t, std::string> process_names_;
  std::map<std::string, std::int64_t, std::less<>> word_ids_;
};

Likeness sniff(const Head& head) {
  const std::size_t offset = events_offset(head.text());
  if (offset == npos) return Likeness::none;
  Evidence evidence;
  JsonParser parser;
  ArraySplitter splitter(
      [&](std::string_view item, std::uint64_t /*line*/) {
        const JsonValue* const event = parser.parse(item);
        // A broken event, or the empty one that takes the last comma, says nothing either way.
        if (event != nullptr && (event->extent > 1 || event->kind != JsonValue::Kind::object))
          evidence.add(text_in(event, "ph").size() == 1);
      },
      true);
  constexpr std::size_t step = 1 << 12;
  for (std::size_t at = offset; at < head.text().size() && evidence.fitting + evidence.others < 100;
       at += step)
    splitter.feed(head.text().substr(at, step));
  return offset > 0 && evidence.others == 0 ? Likeness::certain : evidence.likeness();
}

OpenedInput open(const OpenRequest& request) {
  while (events_offset(request.head.text()) == npos) {
    if (!request.head.grow())
      request.fail("this is neither an array of trace events nor an object with traceEvents");
  }
  const Contents contents{.format = "chrome",
                          .sources = {CallLog::source(request.name)},
                          .metrics = {Metric::samples(), {"time", "us"}},
                          .default_metric = 1,
                          .call_log = CallLog{.unit = microsecond, .nests_by_length = true}};
  return {contents, std::make_unique<ChromeReader>(request, events_offset(request.head.text()))};
}

}  // namespace
}  // namespace stackpipe::chrome

stackpipe::ReaderType stackpipe::chrome_reader() {
  return {.about = {.name = "chrome",
                    .summary =
                        "Trace Event JSON with B, E and X events, as from Chrome, Node or clang -ftime-trace",
                    .example = "chrome: trace.json"},
          .sniff = chrome::sniff,
          .open = chrome::open,
          .sample = R"([{"ph": "X", "name": "main", "pid": 1, "tid": 1, "ts": 0, "dur": 50},
 {"ph": "X", "name": "parse", "pid": 1, "tid": 1, "ts": 10, "dur": 30}]
)"};
}
