#include "core/engine/admission.hpp"

#include <fmt/core.h>

#include "core/engine/sides.hpp"
#include "core/partial/partial.hpp"
#include "core/text/escape.hpp"
#include "core/text/hash.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

/// A partial result's own name may be a temporary one.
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

/// Whether an input's default metric is the profile's under another spelling of its unit, as `us` is of
/// `microseconds`.
bool respells_default(const Contents& contents, const Profile& profile) {
  if (profile.default_metric >= profile.metrics.size()) return false;
  const Metric& ours = contents.metrics[contents.default_metric];
  const Metric& theirs = profile.metrics[profile.default_metric];
  const auto has_same = [&](auto size_of) {
    return size_of(ours.unit) && size_of(ours.unit) == size_of(theirs.unit);
  };
  return ours.name == theirs.name && (has_same(nanoseconds_in) || has_same(bytes_in)) &&
         std::ranges::count(contents.metrics, theirs) == 0;
}

/// The input's metrics as the profile spells them.
std::vector<Metric> metrics_of(const Contents& contents, const Profile& profile) {
  std::vector<Metric> metrics = contents.metrics;
  if (respells_default(contents, profile))
    metrics[contents.default_metric] = profile.metrics[profile.default_metric];
  return metrics;
}

void check_comparable(const std::string& name, const Contents& contents, const Collection& collection) {
  const Profile& profile = collection.profile;
  std::string ours = describe(metrics_of(contents, profile)[contents.default_metric]);
  std::string theirs = describe(profile.metrics[profile.default_metric]);
  const Source& ours_first = first_measuring(contents.sources, contents.default_metric);
  const Source& theirs_first = first_measuring(profile.sources, profile.default_metric);
  if (ours == theirs && !ours_first.event.empty() && !theirs_first.event.empty()) {
    ours = printable(ours_first.event);
    theirs = printable(theirs_first.event);
  }
  if (ours != theirs) {
    throw MergeError(fmt::format(
        "{} measures {}, but {} measures {}; they cannot be added up or compared",
        with_first_input(theirs_first.name, collection.report), theirs,
        contents.history ? with_first_input(name, contents.history->report) : printable(name), ours));
  }
}

/// A writer gets the events of its metric, so one of them must have the default.
void check_events(const std::string& name, const Contents& contents) {
  if (!first_measuring(contents.sources, contents.default_metric).measures(contents.default_metric))
    throw RunError(fmt::format("{}: none of its events measures its default metric, {}", printable(name),
                               describe(contents.metrics[contents.default_metric])));
}

void check_timing(const std::string& name, const Source& source, const Plan& plan, Notes& notes) {
  if (source.is_exact && plan.counting_filter != nullptr) {
    plan.counting_filter->options.reject(fmt::format(
        "{} cleans up sampling, and {} is an exact log of calls; {}", plan.counting_filter->type->about.name,
        printable(name), plan.counting_filter->type->advice_for_calls));
  }
  if (source.timing == Timing::none && plan.time_filter != nullptr) {
    plan.time_filter->options.reject(fmt::format("{} needs samples in time order, and {} has merged them; {}",
                                                 plan.time_filter->type->about.name, printable(name),
                                                 plan.time_filter->type->advice_without_order));
  }
  if (source.period_origin == PeriodOrigin::estimated &&
      (plan.needs.timeline || plan.needs.consecutive_samples)) {
    notes.remark(fmt::format(
        "{} does not give its sampling period, so a sample lasts the median gap, {}; frequency sets it",
        printable(name), format_duration(static_cast<double>(source.period))));
  }
}

void check_wanted_metrics(const std::string& name, const Contents& contents, const Plan& plan, Notes& notes) {
  for (const WriterStep& writer : plan.pipeline.writers) {
    const std::string& metric = writer.options.text("metric");
    if (plan.inputs.size() == 1 || metric.empty() ||
        std::ranges::count(contents.metrics, metric, &Metric::name) > 0)
      continue;
    const std::string lack = fmt::format("{} has no metric {}", printable(name), in_quotes(metric));
    // As a run that cost nothing, it would show a change that is not there.
    if (plan.pipeline.readers.back().is_baseline && writer.needs().compares) {
      std::vector<std::string> names;
      for (const Metric& other : contents.metrics) names.push_back(other.name);
      writer.options.reject(lack + " to compare; " + suggest(metric, names), "metric");
    }
    notes.warn(lack + ", and so adds nothing to it");
  }
}

void check_history(const std::string& name, const History& history, const Plan& plan) {
  const auto is_kept = [&](const std::string& key) {
    return std::ranges::count(history.label_keys, key) > 0;
  };
  if (!history.has_all_labels && (plan.needs.labels || !std::ranges::all_of(plan.needs.label_keys, is_kept)))
    throw UsageError(printable(name) +
                     " was made of pieces for another pipeline, and lacks labels that this one needs; make "
                     "it with --all-labels");
  if (!plan.settings.strict) return;
  if (!history.report.first_skipped.empty()) {
    const Report::Skip& skip = history.report.first_skipped[0];
    throw RunError(skip.in_words() + (skip.complaint.empty()
                                          ? ": this was skipped when " + printable(name) + " was made"
                                          : ""));
  }
  if (std::ranges::any_of(history.report.inputs, &Report::Input::is_cut))
    throw RunError(printable(name) + ": " + history.report.damage());
}

/// A filter would change the result by them. A timeline only lays it out, as it does for any merged stacks.
void check_doubts(const std::string& name, const Contents& contents, const Plan& plan, Notes& notes) {
  const Needs& needs = plan.needs;
  const auto check = [&](const std::string& doubt, bool is_relied_on, bool is_laid_out) {
    if (doubt.empty()) return;
    const std::string text = fmt::format("{}: {}", printable(name), doubt);
    if (is_relied_on) throw RunError(text);
    if (is_laid_out) notes.warn(text);
  };
  check(contents.count_doubt, needs.sample_counts,
        needs.timeline && contents.sources.front().timing == Timing::sequence);
  check(contents.order_doubt, needs.consecutive_samples, needs.timeline);
  for (const WriterStep& writer : plan.pipeline.writers) {
    if (!contents.one_side_doubt.empty() && !writer.needs().compares)
      throw RunError(fmt::format("{} cannot show {}: {}", writer.type->about.name, printable(name),
                                 contents.one_side_doubt));
  }
}

/// A file that holds several recordings under names of their own holds as many runs.
std::uint64_t run_of(const Source& source, const Contents& contents, const PlannedInput& planned) {
  if (contents.history) return nested_run(planned.run, source.run);
  return source.name == contents.sources.front().name ? planned.run
                                                      : nested_run(planned.run, hash_text(source.name));
}

/// Where nothing tells inputs apart, like ones share a source, and so their equal samples add up.
SourceId place_source(Source source, const Plan& plan, std::vector<Source>& sources) {
  const auto likeness = [](const Source& of) {
    return std::tuple(of.run, of.is_baseline, of.is_exact, of.has_estimated_stacks, of.counting,
                      of.period_origin == PeriodOrigin::stated ? of.period : 0, std::string_view(of.event),
                      std::tie(of.metrics, of.period_type.name, of.period_type.unit, of.period_type.period));
  };
  const bool may_share = plan.needs.order == Order::any && !plan.needs.inputs && !source.is_exact;
  for (std::size_t i = 0; may_share && i < sources.size(); ++i) {
    if (likeness(sources[i]) != likeness(source)) continue;
    sources[i].add_duration_of(source);
    return id_at<SourceId>(i);
  }
  sources.push_back(std::move(source));
  return id_at<SourceId>(sources.size() - 1);
}

}  // namespace

OpenedInput open_input(const ReaderType& type, const OpenRequest& request) {
  const Head& head = request.head;
  if (type.about.has_no_file) return type.open(request);
  if (head.is_whole_input() && head.text().find_first_not_of(" \t\r\n") == npos) {
    request.fail("it is empty, and so holds no samples");
  }
  const Match& best = request.best_match;
  const bool has_custom_format =
      type.has_custom_format ||
      (!type.sniff && best.likeness >= Likeness::possible && best.reader->has_custom_format);
  if (best.likeness < Likeness::certain) {
    if (const ForeignFormat* format = request.registry.foreign_format_of(head, !has_custom_format)) {
      request.fail(fmt::format("this is {}, which {} does not read{}{}", format->name,
                               type.sniff ? type.about.name : "stackpipe", format->advice.empty() ? "" : "; ",
                               format->advice));
    }
  }
  if (type.sniff && best.reader != &type && best.likeness >= Likeness::likely &&
      type.sniff(head) <= Likeness::possible) {
    request.fail(fmt::format("this looks like the format {0}, not {1}; use the reader {0}, or auto",
                             best.reader->about.name, type.about.name));
  }
  return type.open(request);
}

void require_summable(const std::string& name, const Contents& contents) {
  if (std::ranges::any_of(contents.sources, &Source::is_exact))
    throw UsageError(printable(name) +
                     " is a log of calls, whose calls a partial result would lose; read it in one run");
}

void admit_input(const std::string& name, const Contents& contents, const Plan& plan,
                 Collection& collection) {
  Profile& profile = collection.profile;
  Notes& notes = collection.report.notes;
  const PlannedInput& planned = plan.inputs[collection.position.input];
  const std::size_t reader = planned.reader;
  const bool is_baseline = plan.pipeline.readers[reader].is_baseline;
  if (contents.history) check_history(name, *contents.history, plan);

  if (!plan.settings.partial_path.empty()) require_summable(name, contents);
  const bool has_own_baseline =
      !contents.history && std::ranges::any_of(contents.sources, &Source::is_baseline);
  const bool keeps_runs = plan.needs.runs || (has_own_baseline && plan.needs.compared_runs);
  collection.report.inputs.push_back({.name = name,
                                      .format = contents.format,
                                      .is_baseline = is_baseline,
                                      .reader = reader,
                                      .fingerprint = planned.fingerprint,
                                      .run = keeps_runs ? planned.run : 0});
  // A partial result of unreadable files has nothing but their account.
  if (contents.sources.empty()) return;
  check_own_baseline(name, has_own_baseline, plan, profile);
  if (has_own_baseline)
    notes.remark(printable(name) + " is read as a comparison of a baseline and a profile");
  check_events(name, contents);
  if (!profile.sources.empty()) check_comparable(name, contents, collection);
  for (const Source& source : contents.sources) check_timing(name, source, plan, notes);
  check_wanted_metrics(name, contents, plan, notes);
  check_doubts(name, contents, plan, notes);

  for (const Metric& metric : metrics_of(contents, profile)) {
    if (std::find(profile.metrics.begin(), profile.metrics.end(), metric) == profile.metrics.end()) {
      if (profile.metrics.size() == profile.limits.metrics.most)
        throw LimitError(profile.limits.metrics).at(printable(name));
      profile.metrics.push_back(metric);
    }
  }
  const std::vector<std::size_t> places = metric_places(contents, profile);
  profile.default_metric = places[contents.default_metric];

  for (Source source : contents.sources) {
    if (!has_own_baseline) source.is_baseline = is_baseline;
    source.run = keeps_runs ? run_of(source, contents, planned) : 0;
    for (std::size_t& metric : source.metrics) metric = places[metric];
    collection.position.sources.push_back(place_source(std::move(source), plan, profile.sources));
  }

  // All metrics are known once the last input is open, which is sooner than when it is read.
  if (collection.position.input + 1 == plan.inputs.size() && plan.settings.partial_path.empty()) {
    for (const WriterStep& writer : plan.pipeline.writers) metric_for(writer, profile);
  }
}

std::vector<std::size_t> metric_places(const Contents& contents, const Profile& profile) {
  std::vector<std::size_t> places;
  for (const Metric& metric : metrics_of(contents, profile)) {
    const auto found = std::find(profile.metrics.begin(), profile.metrics.end(), metric);
    places.push_back(static_cast<std::size_t>(found - profile.metrics.begin()));
  }
  return places;
}

}  // namespace stackpipe
