#include "readers/jfr/event_plan.hpp"

#include <fmt/format.h>

#include <array>

namespace stackpipe::jfr {
namespace {

constexpr std::string_view wall_event = "profiler.WallClockSample";

/// Event types that are read by default and summed. The first group that occurs gives the default metric.
struct Group {
  std::array<std::string_view, 2> types;
  std::string_view second_name{};  ///< The metric's name if an earlier group has taken the usual name.
};

constexpr std::array<Group, 9> groups{
    {{{usual_event}},
     {{"jdk.CPUTimeSample"}, "cpu-time"},
     {{wall_event}},
     {{"jdk.ObjectAllocationSample"}},
     {{"jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB"}, "allocated-by-tlab"},
     {{"jdk.JavaMonitorEnter"}},
     {{"jdk.ThreadPark"}},
     {{malloc_event}, "malloc"},
     {{"profiler.LiveObject"}, "live"}}};

class Planner {
 public:
  Planner(const Survey& survey, const OpenRequest& request) : survey_(survey), request_(request) {}

  EventPlan plan() {
    plan_.contents.format = "jfr";
    plan_.contents.origin = survey_.origin;
    const std::string chosen = event_in(request_.options);
    if (request_.options.is_given("event")) {
      add_source({{chosen}});
    } else {
      for (const Group& group : groups) add_source(group);
    }
    std::vector<Source>& sources = plan_.contents.sources;
    if (sources.empty()) fail_without(chosen);
    add_leaks();
    if (sources.size() == 1) sources[0].event.metrics.clear();
    if (const std::vector<std::string> others = other_types();
        !others.empty() && !request_.options.is_given("event"))
      request_.notes.remark(
          fmt::format("the option event reads its other events with stacks: {}", fmt::join(others, ", ")));
    return std::move(plan_);
  }

 private:
  void add_source(const Group& group) {
    std::optional<EventPlan::Use> use;
    for (const std::string_view name : group.types) {
      const auto type = name.empty() ? survey_.types.end() : survey_.types.find(name);
      if (type == survey_.types.end()) continue;
      const std::optional<Weight> weight = weight_of(name, type->second.has_duration);
      if (!use) use = start_source(type->first, type->second, weight, group.second_name);
      if (use) (plan_.uses[type->first] = *use).weight = weight;
      if (name == usual_event && survey_.execution_is_mixed) set_wall_samples_apart(type->second);
    }
  }

  void add_leaks() {
    const auto mallocs = plan_.uses.find(malloc_event);
    if (mallocs == plan_.uses.end() || !survey_.types.contains(free_event)) return;
    Contents& contents = plan_.contents;
    // Only one metric can stand for a measure, and Java's live objects come first.
    const bool has_live = std::ranges::count(contents.metrics, Measure::bytes_in_use, &Metric::measure) > 0;
    plan_.leaked_metric = contents.metrics.size();
    contents.sources[mallocs->second.source].event.metrics.push_back(contents.metrics.size());
    contents.metrics.push_back({"leaked", "bytes", has_live ? Measure::other : Measure::bytes_in_use});
    plan_.uses[std::string(free_event)] = {.source = mallocs->second.source, .is_free = true};
    mallocs->second.is_malloc = true;
  }

  void set_wall_samples_apart(const Survey::EventType& type) {
    if (survey_.has_default_state) {
      plan_.wall_among_execution = start_source(std::string(wall_event), type, std::nullopt, "");
    } else if (!request_.options.is_given("event")) {
      request_.fail(
          "it has samples of CPU time and of wall time, which async-profiler before version 3 does not tell "
          "apart; to count them all as one, set the reader's option event: ExecutionSample");
    }
  }

  std::optional<EventPlan::Use> start_source(const std::string& name, const Survey::EventType& type,
                                             const std::optional<Weight>& weight,
                                             std::string_view second_name) {
    Contents& contents = plan_.contents;
    const bool is_default = contents.sources.empty();
    const bool is_counted = !weight || weight->kind == Weight::Kind::count;
    Source source{.name = request_.name,
                  .timing = Timing::clock,
                  .event = {.name = name, .period = median_of(type.gaps)}};
    source.event.period_origin = source.event.period > 0 ? PeriodOrigin::estimated : PeriodOrigin::unknown;
    EventPlan::Use use{.source = contents.sources.size()};
    if (name == usual_event && (!survey_.execution_is_mixed || survey_.has_default_state))
      use.time_of_sample = survey_.execution_period;
    // One wall clock record may stand for several samples, so the gaps between records are not the period.
    if (name == wall_event && survey_.wall_period > 0) {
      use.time_of_sample = source.event.period = survey_.wall_period;
      source.event.period_origin = PeriodOrigin::stated;
    }
    if (apply_frequency(request_.options, source) && name == usual_event)
      use.time_of_sample = source.event.period;
    use.has_changing_period =
        name == usual_event && !survey_.changing_periods.empty() && !request_.options.is_given("frequency");
    if (use.has_changing_period) {
      request_.notes.remark(printable(request_.name) +
                            ": the sampling period changes within it, so the default metric is cpu, which "
                            "weighs each sample by its own period");
    }
    apply_max_gap(request_.options, source);
    if (weight && weight->kind == Weight::Kind::duration) describe_waits(source);

    std::optional<Metric> metric = is_counted ? std::nullopt : std::optional(weight->metric());
    if (use.time_of_sample > 0)
      metric = {name == wall_event || survey_.execution_is_wall_time ? "wall" : "cpu", "nanoseconds"};
    if (!metric && !is_default) return std::nullopt;
    if (is_default && is_counted && !(use.has_changing_period && metric)) source.event.metrics.push_back(0);
    if (metric) {
      if (std::ranges::count(contents.metrics, *metric) > 0) metric->name = second_name;
      use.metric = contents.metrics.size();
      source.event.metrics.push_back(use.metric);
      contents.metrics.push_back(*metric);
    }
    if (is_default)
      contents.default_metric = use.has_changing_period && metric ? use.metric : source.event.metrics.front();
    contents.sources.push_back(std::move(source));
    return use;
  }

  [[nodiscard]] std::vector<std::string> other_types() const {
    std::vector<std::string> others;
    for (const auto& [name, type] : survey_.types) {
      if (type.has_stacks && !plan_.uses.contains(name))
        others.push_back(
            fmt::format("{} ({})", printable(name), group_thousands(std::to_string(type.count))));
    }
    return others;
  }

  [[noreturn]] void fail_without(const std::string& event) const {
    const std::vector<std::string> others = other_types();
    if (survey_.cut_at && others.empty())
      throw CorruptInput(*survey_.cut_at,
                         "the recording is cut off before the tables that describe its events");
    request_.fail(others.empty()
                      ? fmt::format("it has no {} events, nor any others with stacks", printable(event))
                      : fmt::format("it has no {} events; the option event reads one of {}", printable(event),
                                    fmt::join(others, ", ")));
  }

  const Survey& survey_;
  const OpenRequest& request_;
  EventPlan plan_;
};

}  // namespace

EventPlan plan_events(const Survey& survey, const OpenRequest& request) {
  return Planner(survey, request).plan();
}

}  // namespace stackpipe::jfr
