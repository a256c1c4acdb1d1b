#include <fmt/format.h>

#include <utility>

#include "core/component/version.hpp"
#include "core/text/json.hpp"
#include "core/text/units.hpp"
#include "readers/shared/spill_queues.hpp"
#include "writers/builtin.hpp"
#include "writers/shared/function_names.hpp"
#include "writers/shared/timeline.hpp"
#include "writers/shared/tracks.hpp"

namespace stackpipe {
namespace {

/// The base of both kinds of file. Each thread's lists must be contiguous, so they are queued until the end.
/// speedscope ignores the `stackpipe` keys, which hold what its format has no place for.
class SpeedscopeWriter : public Writer {
 public:
  explicit SpeedscopeWriter(const WriterContext& context)
      : context(context), threads(context.profile), queues(context.temp_dir) {}

 protected:
  struct Amounts {
    Value samples;
    Value weight;
  };

  struct Thread {
    std::size_t items = 0;
    Amounts unwritten{};
    Int128 start = 0;
    Int128 end = 0;
  };

  /// Frames are numbered by name, because speedscope treats two entries as two functions. Without a frame,
  /// returns the entry that stands for an empty stack.
  std::size_t index_of_frame(std::optional<FrameId> frame) {
    const std::size_t index = index_of(frame ? names_.of(*frame) : names_.empty_stack());
    if (index == frames_.size()) frames_.push_back(frame);
    return index;
  }

  /// `write_lists` writes the last members of a thread's object. Its start and end have `places` decimals.
  void write_file(std::string_view type, std::string_view unit, int places, bool names_metric,
                  const std::function<void(std::size_t)>& write_lists) {
    Output& out = context.out;
    const Metric& metric = context.profile.metrics[context.metric];
    const Json extras = names_metric
                            ? Json::object({{"metric", Json::lossless(metric.name)},
                                            {"metric_unit", Json::lossless(metric.unit)}})
                            : Json::object({{"spans", "sampled"}}).only_if(!context.profile.has_calls());
    out << Json::object_start(
        {{"$schema", "https://www.speedscope.app/file-format-schema.json"},
         {"exporter", fmt::format("stackpipe@{}", program_version())},
         {"stackpipe", extras},
         {"incomplete", Json(incomplete_note).only_if(context.profile.is_incomplete())}});
    out << "\n\"profiles\":[";
    for (const auto& entry : threads.all()) {
      out << (entry.index == 0 ? "\n" : ",\n")
          << Json::object_start({{"type", type},
                                 {"unit", unit},
                                 {"name", thread_title(context.profile, entry.thread)},
                                 {"startValue", Json::verbatim(format_decimal(entry.state.start, places))},
                                 {"endValue", Json::verbatim(format_decimal(entry.state.end, places))},
                                 {"stackpipe", extras_of(entry)}});
      write_lists(entry.index);
      out << '}';
    }
    out << "\n],\"shared\":{\"frames\":[";
    for (const std::optional<FrameId>& id : frames_) {
      const FrameText frame = id ? context.profile.symbols.frame(*id) : FrameText{"[empty]"};
      const Json entry = Json::object({{"name", Json::lossless(frame.name)},
                                       {"file", Json::lossless(frame.file).only_if(!frame.file.empty())},
                                       {"line", Json(frame.line).only_if(frame.line != 0)}});
      out << (&id == frames_.data() ? "\n" : ",\n") << entry.text();
    }
    out << "\n]}}\n";
  }

  void write_list(std::string_view key, std::size_t queue) {
    context.out << "\n\"" << key << "\":[";
    SpillQueues::Cursor cursor(queues, queue);
    for (std::string_view block; !(block = cursor.next_block()).empty();) context.out << block;
    context.out << ']';
  }

  static std::string members_for(const Amounts& amounts) {
    if (amounts.samples.is_zero() && amounts.weight.is_zero()) return "";
    return ",\"samples\":" + amounts.samples.to_string() +
           (amounts.weight.is_zero() ? "" : ",\"weight\":" + amounts.weight.to_string());
  }

  WriterContext context;
  PerThread<Thread> threads;
  SpillQueues queues;

 private:
  [[nodiscard]] Json extras_of(const PerThread<Thread>::Entry& entry) const {
    const ThreadText thread = context.profile.symbols.thread(entry.thread);
    const auto [samples, weight] = entry.state.unwritten;
    return Json::object(
        {{"thread", Json::lossless(thread.name)},
         {"pid", Json(thread.pid).only_if(thread.pid != unknown_id)},
         {"tid", Json(thread.tid).only_if(thread.tid != unknown_id)},
         {"samples", Json::verbatim(samples.to_string()).only_if(!samples.is_zero() || !weight.is_zero())},
         {"weight", Json::verbatim(weight.to_string()).only_if(!weight.is_zero())}});
  }

  FunctionNames names_{context.profile.symbols, Granularity::name};
  std::vector<std::optional<FrameId>> frames_;
};

/// Writes samples one after another, each as wide as its value.
class SampledWriter final : public SpeedscopeWriter {
 public:
  using SpeedscopeWriter::SpeedscopeWriter;

  void write(const Sample& sample) override {
    const Value weight = sample.value(context.metric);
    if (weight.is_zero()) return;
    auto& entry = threads.of(sample.thread);
    const std::string_view comma = entry.state.items++ == 0 ? "" : ",";
    entry.state.end += weight.billionths();
    context.profile.stacks.path(sample.stack, path_);
    indexes_.clear();
    for (const FrameId frame : path_) indexes_.push_back(index_of_frame(frame));
    if (path_.empty()) indexes_.push_back(index_of_frame(std::nullopt));
    queues.append(2 * entry.index, fmt::format("{}\n[{}]", comma, fmt::join(indexes_, ",")));
    queues.append(2 * entry.index + 1, std::string(comma) + weight.to_string());
  }

  void finish() override {
    const std::string unit = context.profile.unit_of(context.metric);
    const std::map<std::int64_t, std::string_view> times{
        {1, "nanoseconds"}, {1000, "microseconds"}, {1'000'000, "milliseconds"}, {billion, "seconds"}};
    const auto time = times.find(nanoseconds_in(unit).value_or(0));
    write_file("sampled",
               time != times.end()   ? time->second
               : bytes_in(unit) == 1 ? "bytes"
                                     : "none",
               9, true, [&](std::size_t thread) {
                 write_list("samples", 2 * thread);
                 context.out << ',';
                 write_list("weights", 2 * thread + 1);
               });
  }

 private:
  std::vector<FrameId> path_;
  std::vector<std::size_t> indexes_;
};

/// Writes the timeline's spans, starting at 0. An event also carries the amounts of the stack that it ends,
/// because those cannot be derived from the spans' lengths.
class EventedWriter final : public SpeedscopeWriter, private SpanSink {
 public:
  explicit EventedWriter(const WriterContext& context)
      : SpeedscopeWriter(context),
        timeline_(context.profile, context.metric, *this, context.notes),
        is_call_log_(context.profile.is_call_log()) {
    const auto& sources = context.profile.sources;
    if (std::ranges::all_of(sources, [](const Source& source) { return source.timing == Timing::clock; }))
      origin_ = context.profile.earliest();
  }

  void write(const Sample& sample) override {
    threads.of(sample.thread);
    timeline_.add(sample);
    if (is_call_log_) return;
    Amounts& unwritten = threads.of(sample.thread).state.unwritten;
    unwritten.samples += sample.count();
    if (context.metric != 0) unwritten.weight += sample.value(context.metric);
  }

  void finish() override {
    timeline_.finish();
    write_file("evented", "microseconds", 3, !is_call_log_,
               [&](std::size_t thread) { write_list("events", thread); });
  }

 private:
  void begin(std::size_t track, FrameId frame, std::size_t /*depth*/, Time time) override {
    add_event(track, 'O', frame, time);
  }
  void end(std::size_t track, FrameId frame, std::size_t /*depth*/, Time /*start*/, Time time) override {
    add_event(track, 'C', frame, time);
  }
  // speedscope counts only the time that is inside a frame.
  void begin_empty(std::size_t track, Time time) override { add_event(track, 'O', std::nullopt, time); }
  void end_empty(std::size_t track, Time time) override { add_event(track, 'C', std::nullopt, time); }

  void add_event(std::size_t track, char type, std::optional<FrameId> frame, Time time) {
    Thread& thread = threads.all()[track].state;
    thread.end = Int128{time} - origin_;
    if (thread.items == 0) thread.start = thread.end;
    queues.append(
        track, fmt::format("{}\n{{\"type\":\"{}\",\"frame\":{},\"at\":{}{}}}", thread.items++ == 0 ? "" : ",",
                           type, index_of_frame(frame), format_decimal(thread.end, 3),
                           members_for(std::exchange(thread.unwritten, {}))));
  }

  Timeline timeline_;
  bool is_call_log_;
  Time origin_ = 0;
};

std::unique_ptr<Writer> make(const WriterContext& context) {
  const std::string& type = context.options.text("type");
  const auto& sources = context.profile.sources;
  // Without a period, a thread's last sample would have no width, and a lone thread dump none at all.
  const bool has_times = std::ranges::all_of(sources, [](const Source& source) {
    return source.timing == Timing::clock &&
           (source.is_call_log || source.event.period_origin != PeriodOrigin::unknown);
  });
  if (type == "evented" && std::ranges::count(sources, Timing::none, &Source::timing) > 0)
    context.options.reject("evented needs samples in time order, and the input has merged them; use sampled",
                           "type");
  if (type == "evented" || (type == "auto" && has_times && !context.options.is_given("metric")))
    return std::make_unique<EventedWriter>(context);
  return std::make_unique<SampledWriter>(context);
}

}  // namespace

WriterType speedscope_writer() {
  return {
      .about = {.name = "speedscope",
                .summary = "speedscope's own JSON, with a profile for each thread",
                .example = "speedscope: out/app.speedscope.json",
                .options = {{.name = "type",
                             .type = OptionType::choice,
                             .default_value = "auto",
                             .help =
                                 "evented has spans at their true times, and sampled has each stack as wide "
                                 "as its value. auto is evented for input with times and a period, unless "
                                 "metric is given.",
                             .choices = {"auto", "evented", "sampled"}}}},
      .endings = {".speedscope.json", ".speedscope"},
      .needs =
          [](const Options& options) {
            return Needs{.order = Order::per_thread,
                         .time = options.text("type") == "evented" ? Needs::Time::shown : Needs::Time::unused,
                         .lines = true};
          },
      .make = make};
}

}  // namespace stackpipe
