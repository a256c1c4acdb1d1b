#include "core/engine/admission.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

void check_comparable(const std::string& name, const Contents& contents, const Collection& collection) {
  const Profile& profile = collection.profile;
  std::string ours = describe(contents.metrics[contents.default_metric]);
  std::string theirs = describe(profile.metrics[profile.default_metric]);
  const Source& ours_first = contents.sources.front();
  const Source& theirs_first = profile.sources.front();
  if (ours == theirs && !ours_first.event.empty() && !theirs_first.event.empty()) {
    ours = printable(ours_first.event);
    theirs = printable(theirs_first.event);
  }
  if (ours != theirs) {
    throw RunError(fmt::format("{} measures {}, but {} measures {}; they cannot be added up or compared",
                               printable(collection.report.inputs.front().name), theirs, printable(name),
                               ours));
  }
}

void check_same_period(const Source& baseline, const Source& profile, Notes& notes) {
  const bool are_stated =
      baseline.period_origin == PeriodOrigin::stated && profile.period_origin == PeriodOrigin::stated;
  if (!are_stated || baseline.period == profile.period) return;
  notes.warn(
      fmt::format("a sample is {} in the baseline and {} in the profile, so their counts do not compare; "
                  "normalize compares shares",
                  format_duration(static_cast<double>(baseline.period)),
                  format_duration(static_cast<double>(profile.period))));
}

void check_timing(const std::string& name, const Source& source, const Plan& plan, Notes& notes) {
  if (source.is_exact && plan.counting_filter != nullptr) {
    plan.counting_filter->options.reject(
        fmt::format("{} cleans up sampling, and {} is an exact log of calls; min_duration removes short ones",
                    plan.counting_filter->type->about.name, printable(name)));
  }
  if (source.timing == Timing::none && plan.time_filter != nullptr) {
    plan.time_filter->options.reject(
        fmt::format("{} needs samples in time order, and {} has merged them; min_samples removes rare frames "
                    "from any input",
                    plan.time_filter->type->about.name, printable(name)));
  }
  if (source.period_origin == PeriodOrigin::estimated && (plan.needs.timeline || plan.needs.neighbours)) {
    notes.remark(fmt::format(
        "{} does not give its sampling period, so a sample lasts the median gap, {}; frequency sets it",
        printable(name), format_duration(static_cast<double>(source.period))));
  }
}

}  // namespace

OpenedInput open_input(const ReaderType& type, const OpenRequest& request) {
  const Head& head = request.head;
  if (head.is_whole_input() && head.text().find_first_not_of(" \t\r\n") == npos) {
    request.fail("it is empty, and so holds no samples");
  }
  const Match& best = request.best_match;
  if (best.likeness < Likeness::certain) {
    if (const ForeignFormat* format = request.registry.foreign_format_of(head)) {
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

void admit_input(const std::string& name, const Contents& contents, const Plan& plan,
                 Collection& collection) {
  Profile& profile = collection.profile;
  Notes& notes = collection.report.notes;
  const bool is_first = collection.report.inputs.empty();
  if (!is_first) check_comparable(name, contents, collection);
  for (const Source& source : contents.sources) check_timing(name, source, plan, notes);
  // A sequence is laid out by its counts.
  const bool lays_out_counts = plan.needs.timeline && contents.sources.front().timing == Timing::sequence;
  if (!contents.doubt_about_counts.empty() && (plan.needs.sample_counts || lays_out_counts)) {
    notes.warn(fmt::format("{}: {}", printable(name), contents.doubt_about_counts));
  }
  if (!contents.doubt_about_order.empty() && (plan.needs.timeline || plan.needs.neighbours)) {
    notes.warn(fmt::format("{}: {}", printable(name), contents.doubt_about_order));
  }

  for (const Metric& metric : contents.metrics) {
    if (std::find(profile.metrics.begin(), profile.metrics.end(), metric) == profile.metrics.end()) {
      profile.metrics.push_back(metric);
    }
  }
  profile.default_metric = metric_places(contents, profile)[contents.default_metric];
  const bool is_baseline = plan.pipeline.readers[plan.inputs[collection.position.input].reader].is_baseline;
  if (is_baseline && contents.default_metric == 0)
    check_same_period(contents.sources.front(), profile.sources.front(), notes);
  for (const Source& source : contents.sources)
    profile.sources.emplace_back(source).is_baseline = is_baseline;

  collection.report.inputs.push_back({.name = name, .format = contents.format, .is_baseline = is_baseline});

  // All metrics are known once the last input is open, which is sooner than when it is read.
  if (collection.report.inputs.size() == plan.inputs.size()) {
    for (const WriterStep& writer : plan.pipeline.writers) metric_for(writer, profile);
  }
}

std::vector<std::size_t> metric_places(const Contents& contents, const Profile& profile) {
  std::vector<std::size_t> places;
  for (const Metric& metric : contents.metrics) {
    const auto found = std::find(profile.metrics.begin(), profile.metrics.end(), metric);
    places.push_back(static_cast<std::size_t>(found - profile.metrics.begin()));
  }
  return places;
}

}  // namespace stackpipe
