#include <algorithm>
#include <functional>
#include <set>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/shared/counters.hpp"
#include "readers/speedscope/document.hpp"

namespace stackpipe::speedscope {
namespace {

/// How the file is read. Its first profile decides this.
enum class Reading {
  calls,       ///< Events, as a log of calls.
  timed,       ///< Each sample lasts as long as it weighs.
  amounts,     ///< Samples that weigh something other than time.
  own_events,  ///< Events that carry the amounts of the samples that stackpipe made them from.
};

class SpeedscopeReader final : public StreamReader {
 public:
  SpeedscopeReader(const OpenRequest& request, Reading reading, std::string unit, std::size_t metrics)
      : document_(request),
        symbols_(request.symbols),
        name_(request.name),
        reading_(reading),
        unit_(std::move(unit)),
        metrics_(metrics) {}

  void read(ByteSource& input, Batch& out) override {
    document_.read(input);
    for (std::size_t i = 0; i < document_.profiles().size(); ++i) {
      const Document::Profile& profile = document_.profiles()[i];
      if (profile.unit != unit_ && !(nanoseconds_in(profile.unit) && nanoseconds_in(unit_))) {
        out.tally({counter("speedscope.other_unit"), in_quotes(profile.unit), in_quotes(unit_)});
        continue;
      }
      tick_ = nanoseconds_in(profile.unit).value_or(1000);
      own_tick_ = nanoseconds_in(unit_).value_or(tick_);
      const bool is_time = nanoseconds_in(profile.unit).has_value();
      const ThreadId thread = thread_of(profile, i);
      Record last{.thread = thread};
      document_.replay(
          i, reading_ == Reading::calls, out, [&](const Document::Stretch& stretch, NodeId stack) {
            if (reading_ != Reading::calls && !stretch.unclosed.empty())
              out.tally({counter("speedscope.open_frames")});

            if (reading_ != Reading::calls && profile.is_evented && stretch.is_empty()) return;
            Record record{.line = stretch.line, .thread = thread};
            if (reading_ != Reading::amounts) {
              record.time = time_of(stretch.from);
              if (__builtin_sub_overflow(time_of(stretch.to), record.time, &record.period)) fail_on_time();
              last.time = record.time + record.period;
            }
            if (reading_ == Reading::calls && !is_time && stretch.to % (billion / tick_) != 0)
              out.tally({counter("speedscope.rounded")});
            if (reading_ == Reading::calls && !profile.is_evented && stack == NodeId::root)
              out.tally({counter("speedscope.empty_stack")});
            reading_ == Reading::calls ? move_calls(record, stack, stretch.unclosed, out)
                                       : add_sample(record, stretch, stack, profile.is_evented, out);
          });
      move_calls(last, {}, {}, out);
    }
  }

 private:
  ThreadId thread_of(const Document::Profile& profile, std::size_t index) {
    ThreadText thread{
        {}, profile.pid, profile.tid, profile.thread_name ? *profile.thread_name : profile.name};
    // py-spy's profiles have names such as: Thread 18065 "MainThread"
    std::string_view rest = profile.name;
    if (!profile.thread_name && consume_prefix(rest, "Process "))
      thread.pid = parse_integer<std::int64_t>(take_until(rest, ' ')).value_or(unknown_id);
    if (!profile.thread_name && consume_prefix(rest, "Thread ")) {
      std::string_view number = take_until(rest, ' ');
      const int base = consume_prefix(number, "0x") ? 16 : 10;
      thread.tid = parse_integer<std::int64_t>(number, base).value_or(unknown_id);
      if (thread.tid != unknown_id && consume_prefix(rest, "\"") && consume_suffix(rest, "\""))
        thread.name = rest;
    }
    // A lone profile is named after its file, and not after a thread.
    if (!profile.thread_name && thread.tid == unknown_id && document_.profiles().size() == 1)
      thread.name = "";
    if (!threads_.insert(symbols_.track(symbols_.intern(thread))).second)
      thread.tid = -1 - static_cast<std::int64_t>(index);
    return symbols_.intern(thread);
  }

  [[noreturn]] void fail_on_time() const {
    throw RunError(printable(name_) + ": a time is past 292 years; is the unit right?");
  }

  [[nodiscard]] Time time_of(Int128 amount) const {
    const auto time = scale_to_whole(Decimal{amount}, tick_);
    if (!time) fail_on_time();
    return *time;
  }

  void move_calls(const Record& record, NodeId stack, const std::vector<std::uint32_t>& unclosed,
                  Batch& out) {
    const CallTree& tree = *document_.tree();
    const NodeId shared = tree.common_ancestor(open_, stack);
    const auto add = [&](CallEvent::Kind kind, FrameId frame) {
      out.add({kind, record.line, record.time, record.thread, frame});
    };
    for (; open_ != shared; open_ = tree.parent(open_)) {
      const bool lacks_end = std::ranges::binary_search(unclosed, tree.depth(open_), std::greater{});
      add(lacks_end ? CallEvent::Kind::missing_end : CallEvent::Kind::end, tree.key(open_));
    }
    tree.path(stack, begun_, shared);
    for (const FrameId frame : begun_) add(CallEvent::Kind::begin, frame);
    open_ = stack;
  }

  void add_sample(Record record, const Document::Stretch& stretch, NodeId stack, bool is_evented,
                  Batch& out) const {
    const Int128 length = stretch.to - stretch.from;
    std::array values{
        Value::whole(1),
        Value::from_billionths(tick_ == own_tick_ ? length : Int128{record.period} * billion / own_tick_)};
    if (metrics_ == 1) values[0] = values[1];
    if (reading_ == Reading::own_events) values = {stretch.samples, stretch.weight};
    const bool is_nothing = reading_ == Reading::own_events
                                ? values == std::array<Value, 2>{}
                                : is_evented && (length == 0 || stack == NodeId::root);
    if (is_nothing && (length == 0 || reading_ == Reading::amounts)) return;
    record.is_gap = is_nothing;
    const CallTree& tree = *document_.tree();
    if (tree.depth(stack) == 1 && tree.key(stack) == empty_stack_) stack = NodeId::root;
    out.add(record, document_.tree(), stack, std::span(values).first(is_nothing ? 0 : metrics_));
  }

  Document document_;
  Symbols& symbols_;
  FrameId empty_stack_ = symbols_.intern(FrameText{"[empty]"});  ///< Our writer's name for an empty stack.
  std::string name_;
  Reading reading_;
  std::string unit_;
  std::size_t metrics_;
  std::int64_t tick_ = 1;      ///< The current profile's unit, in nanoseconds.
  std::int64_t own_tick_ = 1;  ///< The metric's unit, in nanoseconds.
  std::set<TrackId> threads_;
  NodeId open_ = NodeId::root;
  std::vector<FrameId> begun_;
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  if (!starts_json_object(text)) return Likeness::none;
  if (contains(text, "speedscope") &&
      contains(first_json_value(text, {"$schema"}).value_or(""), "speedscope"))
    return Likeness::certain;
  if (!contains(text, R"("profiles")") && !contains(text, R"("shared")")) return Likeness::none;
  const auto type = first_json_value(text, {"profiles[].type"});
  if (type) return type == "sampled" || type == "evented" ? Likeness::certain : Likeness::none;
  // The frames alone can fill the head.
  return first_json_value(text, {"shared.frames[].name"}) ? Likeness::likely : Likeness::none;
}

/// Returns the metric that a file written by stackpipe names near its start.
std::optional<Metric> own_metric(const Head& head) {
  if (!contains(head.text(), R"("metric_unit")")) return std::nullopt;
  const auto name = first_json_value(head.text(), {"stackpipe.metric"});
  const auto unit = first_json_value(head.text(), {"stackpipe.metric_unit"});
  if (!name || !unit) return std::nullopt;
  return Metric{restore_bytes(*name), restore_bytes(*unit)};
}

/// Returns whether the events were made from runs of samples, in which case they do not count calls.
bool is_made_from_samples(std::string_view head) {
  const std::string_view exporter = first_json_member(head, "exporter");
  return exporter.starts_with("pyinstrument") || contains(exporter, "TraceEvent") ||
         contains(head, R"("weights")") || first_json_member(head, "spans") == "sampled";
}

/// py-spy leaves idle threads out by default. It names itself only at the end of its file, so it is known by
/// a profile's name, `Thread 12 "MainThread"`, which is given here up to the first quote.
bool is_py_spy_thread(std::string_view name) {
  return (name.starts_with("Thread ") || name.starts_with("Process ")) && name.ends_with(" \\");
}

Metric metric_in(const std::string& unit, Reading reading, std::string_view profile_name) {
  Metric metric = nanoseconds_in(unit)        ? Metric{"time", unit}
                  : unit == "bytes"           ? Metric{"size", unit}
                  : reading == Reading::calls ? Metric{"weight", ""}
                                              : Metric::samples();
  if (unit == "seconds" && is_py_spy_thread(profile_name)) metric.measure = Measure::cpu;
  return metric;
}

OpenedInput open(const OpenRequest& request) {
  const auto first = [&](std::string_view key) { return first_json_member(request.head.text(), key); };
  const auto is_evented = [&] {
    const std::string_view text = request.head.text();
    return first("events") == "[" &&
           (first("weights").empty() || text.find(R"("events")") < text.find(R"("weights")"));
  };
  while (first("unit").empty() || !(is_evented() || first("samples") == "[" || first("weights") == "[")) {
    if (!request.head.grow()) request.fail("no profile with a type and a unit was found; is it cut off?");
  }
  const std::string unit(first("unit"));
  const auto tick = nanoseconds_in(unit);
  const std::optional<Metric> own = own_metric(request.head);
  const Reading reading = is_evented() ? (own ? Reading::own_events : Reading::calls)
                          : tick       ? Reading::timed
                                       : Reading::amounts;

  Contents contents{.format = "speedscope", .sources = {{.name = request.name}}};
  const Metric metric = own.value_or(metric_in(unit, reading, first("name")));
  if (metric != Metric::samples()) contents.metrics.push_back(metric);
  contents.default_metric = contents.metrics.size() - 1;
  Source& source = contents.sources[0];
  if (reading == Reading::calls) {
    source = CallLog::source(request.name, is_made_from_samples(request.head.text()));
    contents.call_log = CallLog{.unit = tick.value_or(1000)};
  } else if (reading == Reading::amounts) {
    source.timing = contents.default_metric == 0 ? Timing::sequence : Timing::none;
    source.event.counting = contents.default_metric == 0 ? Counting::samples : Counting::records;
  } else {
    source = {.name = request.name,
              .timing = Timing::clock,
              .event = {.period_origin = PeriodOrigin::stated},
              .max_gap = {MaxGap::Kind::none, 0}};
    if (own && reading == Reading::timed) source.event.counting = Counting::records;
  }
  source.is_incomplete = contains(line_at(request.head.text(), 0), incomplete_note);
  return {contents, std::make_unique<SpeedscopeReader>(request, reading, unit, contents.metrics.size())};
}

}  // namespace
}  // namespace stackpipe::speedscope

stackpipe::ReaderType stackpipe::speedscope_reader() {
  return {.about = {.name = "speedscope",
                    .summary = "speedscope's JSON, sampled or evented, as from py-spy, rbspy or dotnet-trace",
                    .example = "speedscope: app.speedscope.json"},
          .sniff = speedscope::sniff,
          .open = speedscope::open,
          .sample = R"({"shared": {"frames": [{"name": "main"}, {"name": "parse"}]},
 "profiles": [{"type": "sampled", "unit": "seconds", "samples": [[0], [0, 1]], "weights": [0.01, 0.02]}]}
)",
          .is_own_output = own_outputs_start_with(
              R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"stackpipe@)")};
}
