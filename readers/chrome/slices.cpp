#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/chrome/events.hpp"
#include "readers/chrome/reader.hpp"
#include "readers/chrome/threads.hpp"
#include "readers/json/records.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::chrome {
namespace {

constexpr std::int64_t microsecond = 1000;

/// Reads microseconds as nearly all traces give them, which is with at most three decimals. Returns
/// nanoseconds, or -1 for any other text.
Time plain_time(std::string_view text) {
  const std::string_view digits = take_digits(text);
  if (digits.empty() || digits.size() > 15) return -1;
  const Time whole = short_number(digits) * microsecond;
  if (text.empty()) return whole;
  const Time fraction = consume_prefix(text, ".") && text.size() <= 3 ? short_number(text) : -1;
  return fraction < 0 ? -1 : whole + fraction * std::array{100, 10, 1}[text.size() - 1];
}

/// Returns what `text_in` does for each of these keys, in one pass over the members.
std::array<std::string_view, 7> usual_members(const JsonValue& event) {
  static constexpr std::array<std::string_view, 7> keys{"ph", "ts", "dur", "pid", "tid", "name", "cat"};
  std::array<std::string_view, 7> texts;
  std::array<bool, 7> is_found{};
  for (const JsonValue& member : event) {
#pragma GCC unroll 7
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (member.key == keys[i] && member.kind != JsonValue::Kind::null && !std::exchange(is_found[i], true))
        texts[i] = member.text;
    }
  }
  return texts;
}

/// Rounds the call's end and not its length. Otherwise a call could overlap the next by a nanosecond and
/// become its caller.
std::optional<Time> length_of(std::string_view duration, const Decimal& begin, Time start) {
  const auto length = parse_decimal(duration);
  if (!length || length->billionths < 0 || !scale_to_whole(*length, microsecond)) return std::nullopt;
  const auto end = scale_to_whole(Decimal{begin.billionths + length->billionths}, microsecond);
  return end ? static_cast<Time>(std::min<Int128>(Int128{*end} - start, INT64_MAX))
             : scale_to_whole(*length, microsecond);
}

/// stackpipe, py-spy and dotnet-trace write a slice for each run of samples, and not for each call.
bool is_made_from_samples(std::string_view head, std::size_t offset) {
  if (const std::string_view stamp = head.substr(0, offset);
      first_json_member(stamp, "version").starts_with("stackpipe "))
    return first_json_member(stamp, "slices") != "calls";
  return contains(head, R"("py-spy")") || contains(head, R"("sampleEvent")");
}

class SliceReader final : public StreamReader {
 public:
  SliceReader(const OpenRequest& request, std::size_t offset)
      : name_(request.name),
        symbols_(request.symbols),
        limits_(request.limits),
        jobs_(request.jobs),
        offset_(offset),
        is_chosen_(request.options.is_given("read")) {}

  void read(ByteSource& input, Batch& out) override {
    const auto take = [&](const JsonValue& event, std::string_view text, std::uint64_t line) {
      if (const std::string_view complaint = take_event(event, line, out); !complaint.empty())
        out.skip(line, complaint, text);
    };
    const JsonRecords records{
        .mark = R"("ph")",
        .offset = offset_,
        .may_stay_open = [this] { return offset_ == 0 && !has_whole_calls_ && open_calls_ <= 0; },
        // Two traces may have the same threads and times, and would nest in each other.
        .joins_arrays = false,
        .lost_keys = {{R"("ph":)", {counter("chrome.other_trace")}},
                      {R"("sf":)", {counter("chrome.samples")}}},
        .jobs = jobs_};
    const bool is_closed = read_json_records(input, records, limits_, out, take);
    if (!is_closed && has_whole_calls_) out.tally({counter("chrome.missing_callers")});
    for (const auto& [ids, thread] : threads_.all())
      out.add({.kind = CallEvent::Kind::thread_name, .thread = threads_.named(ids)});
  }

 private:
  /// Takes the event if it is a whole call with nothing unusual about it, as most are.
  [[gnu::flatten]] bool take_plain_call(const JsonValue& event, std::uint64_t line, Batch& out) {
    const auto [phase, start, length, pid, tid, name, category] = usual_members(event);
    const Time time = plain_time(start);
    const Time duration = plain_time(length);
    if (phase != "X" || category == "py-spy" || time < 0 || duration < 0 || name.empty() ||
        name.starts_with("Total "))
      return false;
    Threads::Thread& thread = threads_.of(pid, tid);
    if (!thread.untimed_begins.empty()) return false;
    has_whole_calls_ = true;
    thread.last_edge = std::max(thread.last_edge, time + duration);
    out.add({CallEvent::Kind::whole_call, line, time, thread.id, frame_named(name), duration});
    return true;
  }

  /// Returns a complaint about the event, or an empty string.
  std::string_view take_event(const JsonValue& event, std::uint64_t line, Batch& out) {
    if (take_plain_call(event, line, out) || is_filler(event)) return "";
    const std::string_view phase = text_in(&event, "ph");
    if (phase.empty()) return "an event needs a 'ph'";
    if (phase == "M") {
      threads_.take_metadata(event);
    } else if (const char call = call_phase(event); call == '\0') {
      out.tally({counter("chrome.other_phase"), in_quotes(phase)});
      if (const std::size_t samples = count_samples(event); samples > 0) {
        if (!is_chosen_)
          throw RunError(
              fmt::format("{}:{}: the trace has slices and, from here on, samples of JavaScript; set the "
                          "reader's option read to samples or to slices",
                          printable(name_), line + 1));
        out.tally({counter("chrome.unread_samples")}, samples);
      }
    } else if (text_in(&event, "name").starts_with("Total ") &&
               !text_in(event.find("args"), "avg ms").empty()) {
      out.tally({counter("chrome.clang_total")});
    } else {
      return take_call(event, call, line, out);
    }
    return "";
  }

  std::string_view take_call(const JsonValue& event, char phase, std::uint64_t line, Batch& out) {
    const auto begin = parse_decimal(text_in(&event, "ts"));
    const auto time = begin ? scale_to_whole(*begin, microsecond) : std::nullopt;
    Threads::Thread& thread = threads_.of(event);
    const std::string_view name = text_in(&event, "name");
    const FrameId frame = frame_of(event, name.empty() ? "[unknown]" : name);
    const std::optional<FrameId> ended = name.empty() ? std::nullopt : std::optional(frame);
    if (!begin || !time) {
      // The call is kept as the caller of the calls inside it, and gets only the time that they span.
      if (phase == 'B') {
        thread.untimed_begins.push_back({CallEvent::Kind::begin, line, 0, thread.id, frame});
        limits_.depth.check(thread.untimed_begins.size());
      } else if (phase == 'E' && !thread.untimed_begins.empty()) {
        thread.untimed_begins.pop_back();
      } else if (phase == 'E' && thread.last_edge != INT64_MIN) {
        out.add({CallEvent::Kind::end, line, thread.last_edge, thread.id, ended});
      }
      return "'ts' must be a number of microseconds";
    }
    for (CallEvent& untimed : thread.untimed_begins) {
      untimed.time = std::max(thread.latest, *time);
      out.add(untimed);
    }
    thread.untimed_begins.clear();
    if (phase != 'X') open_calls_ += phase == 'B' ? 1 : -1;
    if (phase == 'E' && *time < thread.latest && !ended) out.tally({counter("chrome.unordered_end")});
    if (phase != 'X') thread.latest = std::max(thread.latest, *time);
    thread.last_edge = std::max(thread.last_edge, *time);
    if (phase == 'E') {
      out.add(
          {CallEvent::Kind::end, line, *time, thread.id, ended, 0, thread.late_ends.take_end(*time, ended)});
      return "";
    }
    if (phase == 'B') thread.late_ends.take_begin(*time, frame);
    // Chrome leaves the length out of a call that was still running.
    const JsonValue* const duration = phase == 'X' ? event.find("dur") : nullptr;
    const bool is_whole = duration != nullptr;
    has_whole_calls_ = has_whole_calls_ || is_whole;
    const Time length = is_whole ? length_of(duration->text, *begin, *time).value_or(-1) : 0;
    if (length < 0) return "'dur' must be a number of microseconds from 0 up";
    const auto kind = phase == 'B' ? CallEvent::Kind::begin
                      : is_whole   ? CallEvent::Kind::whole_call
                                   : CallEvent::Kind::endless_call;
    thread.last_edge =
        std::max(thread.last_edge, static_cast<Time>(std::min<Int128>(Int128{*time} + length, INT64_MAX)));
    out.add({kind, line, *time, thread.id, frame, length});
    return "";
  }

  FrameId frame_named(std::string_view name) {
    return known_.get(Fingerprint::of(name), [&] { return symbols_.intern(FrameText{name}); });
  }

  /// Uses `filename` only for py-spy. In another tracer's event it may be a file that the function opened.
  FrameId frame_of(const JsonValue& event, std::string_view name) {
    const JsonValue* const arguments = event.find("args");
    if (arguments == nullptr || text_in(&event, "cat") != "py-spy") return frame_named(name);
    return symbols_.intern(
        FrameText{.name = name,
                  .file = text_in(arguments, "filename"),
                  .line = parse_whole<std::uint32_t>(text_in(arguments, "line")).value_or(0)});
  }

  std::string name_;
  Symbols& symbols_;
  Limits limits_;
  unsigned jobs_;
  std::size_t offset_;
  bool is_chosen_;  ///< True if the user asked for slices.
  /// X events are written as they end, so a cut-off file lacks their callers.
  bool has_whole_calls_ = false;
  std::int64_t open_calls_ = 0;
  FingerprintCache<FrameId> known_;
  Threads threads_{symbols_};
};

}  // namespace

OpenedInput open_slices(const OpenRequest& request, std::size_t offset) {
  Contents contents{
      .format = "chrome",
      .sources = {CallLog::source(request.name, is_made_from_samples(request.head.text(), offset))},
      .metrics = {Metric::samples(), {"time", "us"}},
      .default_metric = 1,
      .call_log = CallLog{.unit = microsecond, .nests_by_length = true}};
  contents.sources[0].is_incomplete = contains(request.head.text().substr(0, offset), incomplete_note);
  return {contents, std::make_unique<SliceReader>(request, offset)};
}

}  // namespace stackpipe::chrome
