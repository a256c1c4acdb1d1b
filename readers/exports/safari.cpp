// The recordings that Safari's Web Inspector exports from its Timelines tab.

#include <fmt/core.h>

#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"

namespace stackpipe::safari {
namespace {

/// Stacks and their durations are two lists, in either order, so one target's samples are held until both
/// have been read.
class SafariReader final : public StreamReader {
 public:
  explicit SafariReader(const OpenRequest& request)
      : name_(request.name),
        symbols_(request.symbols),
        json_(request.limits),
        held_(request.limits),
        tree_(std::make_shared<CallTree>(request.limits.stacks)) {}

  void read(ByteSource& input, Batch& out) override {
    // Newer versions have a pair of lists for each target, such as a worker.
    for (const char* path : {"recording.sampleStackTraces[]", "recording.samples[].stackTraces[]"})
      json_.on_value(path, [&](const JsonValue& trace) { take_trace(trace); });
    for (const char* path : {"recording.sampleDurations[]", "recording.samples[].durations[]"}) {
      json_.on_value(path, [&](const JsonValue& duration) {
        held_.add(sizeof(Time));
        durations_.push_back(nanoseconds_of(duration.text));
      });
    }
    json_.on_value("recording.samples[].target", [&](const JsonValue& target) {
      target_ = text_in(&target, "name").empty() ? text_in(&target, "type") : text_in(&target, "name");
    });
    json_.on_close("recording.samples[]", [&] { hand_over(out); });
    json_.read(input, name_);
    hand_over(out);
  }

 private:
  struct Trace {
    std::uint64_t line;
    Time end;
    NodeId stack;
  };

  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(fmt::format("{}:{}: {}", printable(name_), json_.line() + 1, cause));
  }

  [[nodiscard]] Time nanoseconds_of(std::string_view seconds) const {
    const auto number = parse_decimal(seconds);
    const auto time = number && number->billionths >= 0 ? scale_to_whole(*number, billion) : std::nullopt;
    if (!time) fail(in_quotes(seconds) + " is no time in seconds");
    return *time;
  }

  void take_trace(const JsonValue& trace) {
    const auto line_in = [](const JsonValue* place) {
      return parse_integer<std::uint32_t>(text_in(place, "line")).value_or(0);
    };
    frames_.clear();
    for (const JsonValue& frame : list_in(&trace, "stackFrames")) {
      const std::string_view name = text_in(&frame, "name");
      const std::string_view url = text_in(&frame, "url");
      // A built-in function has no place, and the largest number for its line.
      const auto known = [&](std::uint32_t line) { return line == UINT32_MAX ? 0 : line; };
      const std::uint32_t line = known(line_in(frame.find("expressionLocation")));
      frames_.push_back(symbols_.intern(FrameText{.name = name.empty() ? "(anonymous)" : name,
                                                  .file = url,
                                                  .line = line != 0 ? line : known(line_in(&frame)),
                                                  .kind = url.empty() ? CodeKind::native : CodeKind::jit,
                                                  .start_line = known(line_in(&frame))}));
    }
    std::ranges::reverse(frames_);
    held_.add(sizeof(Trace));
    traces_.push_back(
        {json_.line(), nanoseconds_of(text_in(&trace, "timestamp")), tree_->extend(NodeId::root, frames_)});
  }

  void hand_over(Batch& out) {
    if (traces_.size() != durations_.size())
      fail(fmt::format("it has {} and {}", count_of(traces_.size(), "stack trace"),
                       count_of(durations_.size(), "duration")));
    if (traces_.empty()) return target_.clear();
    const ThreadId thread =
        symbols_.intern(ThreadText{.tid = target_.empty() ? unknown_id : ++targets_, .name = target_});
    out.count_lines(traces_.size());
    for (std::size_t i = 0; i < traces_.size(); ++i) {
      // A sample's time is the end of its duration.
      out.add({.line = traces_[i].line,
               .time = traces_[i].end - durations_[i],
               .period = durations_[i],
               .thread = thread},
              tree_, traces_[i].stack,
              std::array{Value::whole(1), Value::whole(static_cast<std::uint64_t>(durations_[i]))});
    }
    traces_.clear();
    durations_.clear();
    target_.clear();
  }

  std::string name_;
  Symbols& symbols_;
  JsonStream json_;
  HeldBytes held_;
  std::shared_ptr<CallTree> tree_;
  std::vector<Trace> traces_;
  std::vector<Time> durations_;
  std::string target_;
  std::int64_t targets_ = 0;
  std::vector<FrameId> frames_;
};

Likeness sniff(const Head& head) {
  if (!starts_json_object(head.text()) || !contains(head.text(), R"("recording")")) return Likeness::none;
  return first_json_value(head.text(), {"recording.displayName", "recording.instrumentTypes"})
             ? Likeness::certain
             : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  // JavaScriptCore samples only while a script runs.
  return {{.format = "safari",
           .sources = {{.name = request.name,
                        .timing = Timing::clock,
                        .event = {.period_origin = PeriodOrigin::stated}}},
           .metrics = {Metric::samples(), {"time", "nanoseconds", Measure::cpu}},
           .default_metric = 1},
          std::make_unique<SafariReader>(request)};
}

}  // namespace
}  // namespace stackpipe::safari

stackpipe::ReaderType stackpipe::safari_reader() {
  return {
      .about = {.name = "safari",
                .summary = "A recording from the Timelines tab of Safari's Web Inspector",
                .example = "safari: app-recording.json"},
      .sniff = safari::sniff,
      .open = safari::open,
      .sample =
          R"({"version": 1, "recording": {"displayName": "Timeline Recording 1", "sampleDurations": [0.001, 0.002], "sampleStackTraces": [
  {"timestamp": 4.501, "stackFrames": [{"name": "main", "url": "app.js", "line": 1}]},
  {"timestamp": 4.503, "stackFrames": [{"name": "parse", "url": "app.js", "line": 9}, {"name": "main", "url": "app.js", "line": 1}]}]}}
)"};
}
