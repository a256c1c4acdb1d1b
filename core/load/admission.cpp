#include "core/load/admission.hpp"

#include <fmt/core.h>

#include "core/load/measures.hpp"
#include "core/text/escape.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

/// Names a partial result by its first input too, because its own name may be a temporary one.
std::string with_first_input(const std::string& name, const Report& report) {
  const bool is_other = !report.inputs.empty() && report.inputs[0].name != name;
  return is_other ? fmt::format("{} (in {})", printable(report.inputs[0].name), printable(name))
                  : printable(name);
}

const Source& first_measuring(const std::vector<Source>& sources, std::size_t metric) {
  const auto found =
      std::ranges::find_if(sources, [&](const Source& source) { return source.measures(metric); });
  return found != sources.end() ? *found : sources.front();
}

/// A writer gets only the events that measure its metric, so some event must measure the default metric.
void check_events(const std::string& name, const Contents& contents) {
  if (!first_measuring(contents.sources, contents.default_metric).measures(contents.default_metric))
    throw RunError(fmt::format("{}: none of its events measures its default metric, {}", printable(name),
                               describe(contents.metrics[contents.default_metric])));
}

/// Under --strict, damage counts even if an earlier run found it while making this input.
void refuse_earlier_damage(const std::string& name, const Report& earlier) {
  if (!earlier.first_skipped.empty()) {
    const Report::Skip& skip = earlier.first_skipped[0];
    throw RunError(skip.in_words() + (skip.complaint.empty()
                                          ? ": this was skipped when " + printable(name) + " was made"
                                          : ""));
  }
  if (std::ranges::any_of(earlier.inputs, &Report::Input::is_cut))
    throw RunError(printable(name) + ": " + earlier.damage());
}

/// An input that holds its own baseline can be added only to others that hold theirs.
void check_own_baseline(const std::string& name, bool has_own, const LoadPlan& plan,
                        const ProfileTables& profile) {
  if (plan.readers.back().is_baseline) {
    if (has_own)
      throw UsageError(printable(name) + " is a comparison already, and so can be no side of another");
  } else if (!profile.sources.empty() && profile.has_baseline() != has_own) {
    throw MergeError(printable(name) + (has_own ? " is a comparison, and the inputs before it are not"
                                                : " is no comparison, and the inputs before it are"));
  }
}

/// Each separately named recording in a file is a run of its own.
std::uint64_t run_of(const Source& source, const Contents& contents, const PlannedInput& planned) {
  if (contents.history) return nested_run(planned.run, source.run);
  return source.name == contents.sources.front().name ? planned.run
                                                      : nested_run(planned.run, hash_text(source.name));
}

/// If no component tells inputs apart, similar inputs share a source, so that their equal samples add up.
SourceId place_source(Source source, const LoadPlan& plan, std::vector<Source>& sources) {
  const auto likeness = [](const Source& of) {
    const Event& event = of.event;
    return std::tuple(of.run, of.is_baseline, of.is_call_log, of.has_estimated_stacks,
                      event.period_origin == PeriodOrigin::stated ? event.period : 0,
                      std::tie(event.name, event.metrics, event.counting, event.period_type));
  };
  const bool may_share = !plan.needs.is_ordered() && !plan.needs.inputs && !source.is_call_log;
  for (std::size_t i = 0; may_share && i < sources.size(); ++i) {
    if (likeness(sources[i]) != likeness(source)) continue;
    sources[i].add_duration_of(source);
    return id_at<SourceId>(i);
  }
  sources.push_back(std::move(source));
  return id_at<SourceId>(sources.size() - 1);
}

}  // namespace

void admit_input(const std::string& name, const Contents& contents, const LoadPlan& plan,
                 Collection& collection) {
  ProfileTables& profile = collection.profile;
  Notes& notes = collection.report.notes;
  const PlannedInput& planned = plan.inputs[collection.position.input];
  const std::size_t reader = planned.reader;
  const bool is_baseline = plan.readers[reader].is_baseline;
  if (contents.history && plan.strict) refuse_earlier_damage(name, contents.history->report);
  const bool has_own_baseline =
      !contents.history && std::ranges::any_of(contents.sources, &Source::is_baseline);
  const bool keeps_runs =
      plan.needs.runs >= (has_own_baseline ? Needs::Runs::apart_if_compared : Needs::Runs::apart);
  collection.report.inputs.push_back({.name = name,
                                      .format = contents.format,
                                      .is_baseline = is_baseline,
                                      .reader = reader,
                                      .fingerprint = planned.fingerprint,
                                      .run = keeps_runs ? planned.run : 0,
                                      .origin = contents.origin});
  // A partial result of unreadable files has a report and no sources.
  if (contents.sources.empty()) return;
  check_own_baseline(name, has_own_baseline, plan, profile);
  if (has_own_baseline)
    notes.remark(printable(name) + " is read as a comparison of a baseline and a profile");
  check_events(name, contents);
  const std::vector<std::size_t> places = metric_places(contents, profile);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] < profile.metrics.size()) continue;
    if (profile.metrics.size() == profile.limits.metrics.most)
      throw LimitError(profile.limits.metrics).at(printable(name));
    profile.metrics.push_back(contents.metrics[i]);
  }
  profile.default_metric = places[contents.default_metric];
  add_weighing({profile.default_metric, places[main_metric(contents, plan)],
                first_measuring(contents.sources, contents.default_metric).event.name,
                contents.history ? with_first_input(name, contents.history->report) : printable(name)},
               collection);
  for (Source source : contents.sources) {
    if (!has_own_baseline) source.is_baseline = is_baseline;
    source.run = keeps_runs ? run_of(source, contents, planned) : 0;
    for (std::size_t& metric : source.event.metrics) metric = places[metric];
    collection.position.sources.push_back(place_source(std::move(source), plan, profile.sources));
  }

  if (plan.on_admitted) plan.on_admitted(name, contents, collection);
}

std::vector<std::size_t> metric_places(const Contents& contents, const ProfileTables& profile) {
  std::vector<std::size_t> places;
  std::size_t next = profile.metrics.size();
  for (const Metric& metric : contents.metrics) {
    const auto found = std::ranges::find_if(profile.metrics, [&](const Metric& other) {
      return other == metric && other.measure == metric.measure;
    });
    places.push_back(
        found != profile.metrics.end() ? static_cast<std::size_t>(found - profile.metrics.begin()) : next++);
  }
  return places;
}

}  // namespace stackpipe
