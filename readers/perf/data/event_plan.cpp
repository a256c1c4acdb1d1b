#include "readers/perf/data/event_plan.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/text/strings.hpp"
#include "readers/perf/data/file/sample_fields.hpp"
#include "readers/perf/header.hpp"

namespace stackpipe::perf_data {
namespace {

using perf::plain_event_name;

/// Whether an event keeps counting for as long as a thread runs.
bool ticks(const Event& event) {
  const std::string_view name = plain_event_name(event.name);
  return event.attributes.is_clock() || (contains(name, "cycles") && !contains(name, "stall"));
}

/// The period of an event that stands for time, or 0.
Time stated_period(const Event& event) {
  const std::uint64_t rate = std::min<std::uint64_t>(event.attributes.period_or_frequency, INT64_MAX);
  if (!event.attributes.has(uses_frequency)) return event.attributes.is_clock() ? static_cast<Time>(rate) : 0;
  // Only events that tick all the time come at the frequency that was asked for.
  return ticks(event) && rate > 0 ? static_cast<Time>(billion / rate) : 0;
}

bool samples_switches(const Event& event) {
  return (event.attributes.is_software(3) || event.name == "sched:sched_switch") &&
         event.attributes.has(callchain_field);
}

/// The first samples of a recording.
struct Start {
  std::optional<std::size_t> first_event;
  Time first_time = 0;
  std::vector<std::vector<Time>> gaps;  ///< For each event, the times between a thread's samples.
};

Start read_start(const Recording& recording) {
  const std::vector<Event>& events = recording.header.events;
  const bool needs_gaps = std::ranges::any_of(
      events, [](const Event& event) { return !event.attributes.is_dummy() && stated_period(event) == 0; });
  Start start{.gaps = std::vector<std::vector<Time>>(events.size())};
  std::map<std::pair<std::size_t, std::int32_t>, std::uint64_t> last_times;
  OrderedRecords records(recording);
  for (std::size_t left = needs_gaps ? 2000 : 1; left > 0;) {
    const OrderedRecords::Timed* const timed = records.next();
    if (timed == nullptr) break;
    if (timed->record.type != RecordType::sample) continue;
    --left;
    const Origin origin = origin_of(timed->record, recording.header);
    const bool is_first = !start.first_event;
    if (is_first) start.first_event = origin.event;
    // perf gives off-CPU totals a time far in the future, to sort them last.
    if (origin.time > INT64_MAX) break;
    if (is_first) start.first_time = static_cast<Time>(origin.time);
    std::uint64_t& last = last_times.try_emplace({origin.event, origin.tid}, origin.time).first->second;
    if (const std::uint64_t before = std::exchange(last, origin.time); last > before)
      start.gaps[origin.event].push_back(static_cast<Time>(last - before));
  }
  return start;
}

class Planner {
 public:
  Planner(const Recording& recording, const OpenRequest& request)
      : events_(recording.header.events), request_(request), start_(read_start(recording)) {}

  EventPlan plan() {
    plan_.contents.format = "perf.data";
    plan_.first_time = start_.first_time;
    for (const Event& event : events_) {
      plan_.uses.push_back(
          {.period_is_time = event.attributes.is_clock() && !request_.options.is_given("frequency"),
           .shows_switches = samples_switches(event),
           .is_off_cpu_total = is_off_cpu_total(event)});
    }
    request_.options.is_given("event") ? add_chosen_event() : add_all_events();
    plan_.contents.default_metric = 1;
    add_waits();
    std::vector<Source>& sources = plan_.contents.sources;
    if (sources.size() == 1) sources[0].event.metrics.clear();
    count_tracepoint_in_samples();
    return std::move(plan_);
  }

 private:
  void add_chosen_event() {
    const std::string& wanted = request_.options.text("event");
    std::vector<std::size_t> chosen = events_where([&](const Event& event) { return event.name == wanted; });
    if (chosen.empty())
      chosen = events_where([&](const Event& event) { return plain_event_name(event.name) == wanted; });
    if (!chosen.empty()) return add_source(chosen);
    std::vector<std::string> names;
    for (const std::size_t index : events_where([](const Event&) { return true; }))
      names.push_back(printable(events_[index].name));
    request_.fail(fmt::format("it has no event {}; {}", in_quotes(wanted), suggest(wanted, names)));
  }

  void add_all_events() {
    const auto add_with_its_like = [&](std::size_t index) {
      if (plan_.uses[index].source) return;
      // On a hybrid processor, each kind of core has an event of its own.
      const std::string& name = events_[index].name;
      const std::string_view on_any_core = perf::without_core_type(name);
      std::vector<std::size_t> alike = events_where([&](const Event& event) {
        return &event != &events_[index] &&
               (event.name == name ||
                (!on_any_core.empty() && perf::without_core_type(event.name) == on_any_core));
      });
      alike.insert(alike.begin(), index);
      add_source(alike);
    };
    add_with_its_like(default_event());
    for (const std::size_t index : events_where([](const Event&) { return true; })) add_with_its_like(index);
  }

  /// Picks CPU time, or else the first event listed. The event with the first sample would vary by chance.
  [[nodiscard]] std::size_t default_event() const {
    const std::vector<std::size_t> timed = events_where([](const Event& event) { return ticks(event); });
    const std::vector<std::size_t> all = events_where([](const Event&) { return true; });
    return !timed.empty() ? timed.front() : !all.empty() ? all.front() : 0;
  }

  [[nodiscard]] bool has_switches() const {
    return std::ranges::any_of(events_,
                               [](const Event& event) { return event.attributes.has(records_switches); });
  }

  /// The dummy event is left out, as it only carries the records that are not samples.
  template <typename Test>
  [[nodiscard]] std::vector<std::size_t> events_where(Test test) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < events_.size(); ++i) {
      if (!events_[i].attributes.is_dummy() && test(events_[i])) found.push_back(i);
    }
    return found;
  }

  std::size_t add_metric(Metric metric) {
    std::vector<Metric>& metrics = plan_.contents.metrics;
    request_.limits.metrics.check(metrics.size() + 1);
    while (std::ranges::count(metrics, metric.name, &Metric::name) > 0) metric.name += '\'';
    metrics.push_back(std::move(metric));
    return metrics.size() - 1;
  }

  void add_source(const std::vector<std::size_t>& indexes) {
    const Event& event = events_[indexes.front()];
    const std::string plain(plain_event_name(event.name));
    const bool is_taken = std::ranges::count(plan_.contents.metrics, plain, &Metric::name) > 0;
    const bool is_time = event.attributes.is_clock() || is_off_cpu_total(event);
    const std::size_t metric = add_metric({is_taken ? event.name : plain, is_time ? "nanoseconds" : ""});
    Source source{.name = request_.name,
                  .timing = event.attributes.has(time_field) ? Timing::clock : Timing::sequence,
                  .event = {.name = plain, .metrics = {metric}}};
    if (is_off_cpu_total(event)) {
      // Each record of this event is the total of many waits.
      source.event.counting = Counting::records;
      source.timing = Timing::none;
    } else {
      settle_period(indexes.front(), source);
    }
    for (const std::size_t index : indexes) {
      plan_.uses[index].source = plan_.contents.sources.size();
      plan_.uses[index].metric = metric;
    }
    plan_.contents.sources.push_back(std::move(source));
  }

  void settle_period(std::size_t index, Source& source) {
    apply_max_gap(request_.options, source);
    if (apply_frequency(request_.options, source)) return;
    source.event.period = stated_period(events_[index]);
    source.event.period_origin = PeriodOrigin::stated;
    if (source.event.period > 0) return;
    // The members of a group have no samples of their own.
    std::vector<Time>& gaps =
        start_.gaps[events_[index].attributes.has(read_field) && start_.gaps[index].empty()
                        ? start_.first_event.value_or(index)
                        : index];
    std::ranges::sort(gaps);
    source.event.period = gaps.empty() ? 0 : gaps[(gaps.size() - 1) / 2];
    source.event.period_origin = source.event.period > 0 ? PeriodOrigin::estimated : PeriodOrigin::unknown;
  }

  void add_waits() {
    const auto any = [&](auto test) { return std::ranges::any_of(events_, test); };

    const bool comes_from_switches = has_switches() && any(samples_switches);
    if (!comes_from_switches && !any(is_off_cpu_total)) {
      if (has_switches()) {
        request_.notes.remark(
            "its switches have no stacks, so waits are not shown; record with "
            "-g -e context-switches/period=1/ too");
      }
      return;
    }
    const std::vector<std::size_t> timed =
        events_where([](const Event& event) { return stated_period(event) > 0; });
    const auto used =
        std::ranges::find_if(timed, [&](std::size_t index) { return plan_.uses[index].source.has_value(); });
    const bool default_shows_switches = std::ranges::any_of(
        plan_.uses, [](const EventPlan::Use& use) { return use.source == 0U && use.shows_switches; });
    // If the user chose another event, the waits are not wanted.
    if (used == timed.end() && request_.options.is_given("event") && !default_shows_switches) return;

    std::vector<Source>& sources = plan_.contents.sources;
    EventPlan::Waits waits{.source = sources.size(),
                           .off_cpu_metric = add_metric({"off-cpu", "nanoseconds"}),
                           .wall_source = used != timed.end() ? plan_.uses[*used].source.value_or(0) : 0,
                           .wall_metric = add_metric({"wall", "nanoseconds"}),
                           .has_cpu_samples = used != timed.end(),
                           .comes_from_switches = comes_from_switches};

    sources[waits.wall_source].event.metrics.push_back(waits.wall_metric);
    sources.push_back({.name = request_.name,
                       .timing = comes_from_switches ? Timing::clock : Timing::none,
                       .event = {.name = "off-cpu",
                                 .metrics = {waits.off_cpu_metric},
                                 .counting = Counting::records,
                                 .period_origin = PeriodOrigin::stated}});
    plan_.waits = waits;
  }

  /// `perf script` prints no period for a tracepoint, so its text has only that metric, and the two must add
  /// up.
  void count_tracepoint_in_samples() {
    const auto first = std::ranges::find(plan_.uses, std::optional<std::size_t>(0), &EventPlan::Use::source);
    const Event& event = events_[static_cast<std::size_t>(first - plan_.uses.begin())];
    if (!event.attributes.is_tracepoint() || event.attributes.has(uses_frequency) ||
        event.attributes.period_or_frequency != 1 || contains(event.name, "sched_stat_"))
      return;
    plan_.contents.default_metric = 0;
    if (std::vector<std::size_t>& metrics = plan_.contents.sources[0].event.metrics; !metrics.empty())
      metrics.push_back(0);
  }

  const std::vector<Event>& events_;
  const OpenRequest& request_;
  Start start_;
  EventPlan plan_;
};

}  // namespace

EventPlan plan_events(const Recording& recording, const OpenRequest& request) {
  return Planner(recording, request).plan();
}

}  // namespace stackpipe::perf_data
