#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/component/version.hpp"
#include "core/model/measure.hpp"
#include "core/model/pacing.hpp"
#include "readers/firefox/own_files.hpp"
#include "writers/builtin.hpp"
#include "writers/firefox/tables.hpp"

namespace stackpipe::firefox_output {
namespace {

/// The profiler upgrades a file as it loads it, so an older version suits more of its releases.
constexpr int processed_version = 66;
constexpr int gecko_version = 32;
constexpr Time usual_interval = 1'000'000;

Json milliseconds(Int128 nanoseconds) { return Json::verbatim(format_decimal(nanoseconds, 6)); }

/// Spells ids for the profiler, which needs them distinct. As in samply's files, the second 7 is `7.1`.
class DistinctIds {
 public:
  std::string take(std::int64_t id) {
    const std::size_t earlier = uses_[id]++;
    return (id == unknown_id ? "unknown" : std::to_string(id)) +
           (earlier > 0 ? fmt::format(".{}", earlier) : "");
  }

 private:
  std::map<std::int64_t, std::size_t> uses_;
};

class FirefoxWriter final : public Writer {
 public:
  explicit FirefoxWriter(const WriterContext& context)
      : context_(context),
        profile_(context.profile),
        unit_(firefox::weight_unit_for(profile_.metrics[context.metric].unit)),
        store_{SpillQueues(context.temp_dir)},
        shared_(profile_, store_) {
    for (const Source& source : profile_.sources) {
      if (source.timing == Timing::clock) origin_ = std::min(origin_, source.earliest);
    }
  }

  void write(const Sample& sample) override {
    Thread& thread = thread_for(sample.thread);
    const Source& source = *thread.source;
    const Value weight = sample.value(context_.metric).times(unit_.factor);
    Int128 start = thread.end;
    Int128 length = length_of(sample, source);
    if (source.timing == Timing::clock) {
      start = Int128{sample.time} - origin_;
      if (thread.idle.follows_gap(sample, source)) add_pause(thread, std::min(thread.end, start));
    } else if (source.timing == Timing::none) {
      length = duration_of(unit_.type == "tracing-ms" ? weight : sample.count(), usual_interval);
    }
    thread.end = start + length;
    if (sample.is_gap) return add_pause(thread, start);
    thread.is_paused = false;
    add_row(thread, start, shared_.row_of(sample.stack), weight, sample.count());
  }

  void finish() override {
    Output& out = context_.out;
    out << firefox::own_start << own_description().text() << ",\n" << meta().text().substr(1) << ",\n";
    shared_.write(out);
    out << ",\n\"threads\":[";
    DistinctIds tids;
    for (Thread& thread : threads_) {
      if (thread.end > thread.last) add_pause(thread, thread.end);
      out << (&thread == threads_.data() ? "\n" : ",\n") << start_of(thread, tids) << "\n\"samples\":";
      thread.samples.write(out, {{"weightType", unit_.type}});
      out << ",\n\"markers\":";
      Table(store_, {"name", "data", "startTime", "endTime", "phase", "category"}).write(out);
      out << '}';
    }
    out << "]}\n";
  }

 private:
  struct Process {
    std::string pid;
    std::optional<ThreadId> main_thread{};
  };

  /// A thread that is renamed starts anew, so that each sample keeps the name that it had.
  struct Thread {
    ThreadId id;
    const Source* source;
    const Process* process;
    Table samples;
    IdleWatch idle{};
    Int128 last = 0;  ///< The time of the last row.
    Int128 end = 0;   ///< When the last sample ends.
    bool is_paused = true;
  };

  Thread& thread_for(ThreadId id) {
    std::size_t& number = thread_numbers_[id];
    if (number > 0) return threads_[number - 1];
    const ThreadText text = profile_.symbols.thread(id);
    const auto [entry, is_new] = processes_.try_emplace({text.source, text.pid});
    if (is_new) entry->second = {pids_.take(text.pid)};
    if (text.tid == text.pid && text.tid != unknown_id) entry->second.main_thread = id;
    std::vector<std::string_view> columns{"timeDeltas", "stack", "weight"};
    if (context_.metric != 0) columns.emplace_back("stackpipeCount");
    number = threads_.size() + 1;
    return threads_.emplace_back(
        Thread{id, &profile_.source_of(id), &entry->second, Table(store_, std::move(columns))});
  }

  /// The profiler's charts draw a sample up to the next one, so idle time needs a sample without a stack.
  static void add_pause(Thread& thread, Int128 time) {
    if (!std::exchange(thread.is_paused, true)) add_row(thread, time, Json::null(), {}, {});
  }

  static void add_row(Thread& thread, Int128 time, const Json& stack, Value weight, Value count) {
    time = std::clamp<Int128>(time, thread.last, INT64_MAX);
    thread.samples.add({milliseconds(time - std::exchange(thread.last, time)), stack,
                        Json::verbatim(weight.to_string()), Json::verbatim(count.to_string())});
  }

  [[nodiscard]] std::string start_of(const Thread& thread, DistinctIds& tids) const {
    const ThreadText text = profile_.symbols.thread(thread.id);
    const std::string_view process_name = context_.inputs > 1 ? std::string_view(thread.source->name)
                                          : thread.process->main_thread
                                              ? profile_.symbols.thread(*thread.process->main_thread).name
                                              : "";
    return Json::object_start(
        {{"name", Json::lossless(text.name.empty() ? firefox::unnamed_thread_name : text.name)},
         {"processName", Json::lossless(process_name).only_if(!process_name.empty())},
         {"pid", thread.process->pid},
         {"tid", tids.take(text.tid)},
         {"isMainThread", thread.process->main_thread == thread.id},
         {"processType", "default"},
         {"processStartupTime", 0},
         {"processShutdownTime", Json::null()},
         {"registerTime", 0},
         {"unregisterTime", Json::null()},
         {"pausedRanges", Json::array({})}});
  }

  /// The shortest sampling period of the sources whose period is at least as certain as `origin`, or 0.
  [[nodiscard]] Time period(PeriodOrigin origin) const {
    Time shortest = 0;
    for (const Source& source : profile_.sources_of(context_.metric)) {
      const Event& event = source.event;
      if (event.period_origin >= origin && event.period > 0 && (shortest == 0 || event.period < shortest))
        shortest = event.period;
    }
    return shortest;
  }

  /// What our reader needs to restore the metric. The profiler ignores it.
  [[nodiscard]] Json own_description() const {
    const Metric& metric = profile_.metrics[context_.metric];
    const Measure measure = measure_of(metric);
    Timing timing = Timing::clock;
    bool has_one_period = true;
    const Time stated = period(PeriodOrigin::stated);
    for (const Source& source : profile_.sources_of(context_.metric)) {
      timing = std::min(timing, source.timing);
      has_one_period &= source.event.period_origin == PeriodOrigin::stated && source.event.period == stated;
    }
    const Counting counting = profile_.counting_of(context_.metric);
    const char* const origin = profile_.is_call_log()                 ? "weight"
                               : period(PeriodOrigin::estimated) == 0 ? "unknown"
                               : has_one_period                       ? "stated"
                                                                      : "estimated";
    return Json::object({{"version", program_version()},
                         {"metric", Json::lossless(metric.name)},
                         {"unit", Json::lossless(metric.unit)},
                         {"measure", is_known(measure) ? Json(common_metric(measure).name) : Json()},
                         {"counting", counting == Counting::samples   ? "samples"
                                      : counting == Counting::records ? "records"
                                                                      : "unknown"},
                         {"timing", timing == Timing::clock      ? "clock"
                                    : timing == Timing::sequence ? "sequence"
                                                                 : "none"},
                         {"period", origin},
                         {"estimated", Json(true).only_if(profile_.has_estimated_stacks())},
                         {"incomplete", Json(true).only_if(profile_.is_incomplete())}});
  }

  [[nodiscard]] Json meta() const {
    Json::Items entries;
    const auto note = [&](std::string_view label, std::string_view text) {
      entries.push_back(Json::object({{"label", label}, {"format", "string"}, {"value", text}}));
    };
    const std::string metric = describe(profile_.metrics[context_.metric]);
    note("Weights", metric);
    if (profile_.has_estimated_stacks()) note("Warning", estimated_stacks_note);
    if (profile_.is_incomplete()) note("Warning", incomplete_note);
    const Time interval = period(PeriodOrigin::estimated);
    return Json::object(
        {{"preprocessedProfileVersion", processed_version},
         {"version", gecko_version},
         {"product", "stackpipe: " + metric},
         {"interval", milliseconds(interval > 0 ? interval : usual_interval)},
         {"startTime", 0},
         {"processType", 0},
         {"stackwalk", 0},
         // Otherwise the profiler would send the names of the modules to a symbol server.
         {"symbolicated", true},
         {"symbolicationNotSupported", true},
         {"sourceCodeIsNotOnSearchfox", true},
         {"usesOnlyOneStackType", true},
         {"categories", SharedTables::categories()},
         {"markerSchema", Json::array({})},
         {"extra",
          Json::array({Json::object({{"label", "stackpipe"}, {"entries", Json::array(entries)}})})}});
  }

  WriterContext context_;
  const ProfileTables& profile_;
  firefox::WeightUnit unit_;
  ColumnStore store_;
  SharedTables shared_;
  Time origin_ = INT64_MAX;
  std::vector<Thread> threads_;
  IdMap<ThreadId, std::size_t> thread_numbers_;  ///< An index into `threads_` plus 1.
  std::map<std::pair<SourceId, std::int64_t>, Process> processes_;
  DistinctIds pids_;
};

}  // namespace
}  // namespace stackpipe::firefox_output

stackpipe::WriterType stackpipe::firefox_writer() {
  return {.about = {.name = "firefox",
                    .summary = "The Firefox Profiler's processed JSON, with threads, times and lines",
                    .example = "firefox: out/app.firefox.json"},
          .endings = {".firefox.json"},
          .needs = always({.order = Order::per_thread, .lines = true}),
          .make = [](const WriterContext& context) {
            return std::make_unique<firefox_output::FirefoxWriter>(context);
          }};
}
