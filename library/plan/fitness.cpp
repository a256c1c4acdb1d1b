#include <fmt/core.h>

#include "core/model/measure.hpp"
#include "core/text/units.hpp"
#include "library/plan/plan.hpp"

namespace stackpipe {
namespace {

void check_timing(const std::string& name, const Source& source, const Plan& plan, Notes& notes) {
  plan.given.for_each_step([&]<typename Own>(const Own& step) {
    if constexpr (!std::is_same_v<Own, ReaderStep>) {
      const auto reject = [&](const std::string& cause, const std::string& advice) {
        step.options.reject(step.type->about.name + ' ' + cause + (advice.empty() ? "" : "; " + advice));
      };
      if (source.is_call_log && plan.needs.counts && step.needs().counts)
        reject("cleans up sampling, and " + printable(name) + " is an exact log of calls",
               step.type->advice_for_calls);
      if (source.timing == Timing::none && plan.needs.time == Needs::Time::relied_on &&
          step.needs().time == Needs::Time::relied_on)
        reject("needs samples in time order, and " + printable(name) + " has merged them",
               step.type->advice_without_order);
    }
  });
  if (source.event.period_origin == PeriodOrigin::estimated && plan.needs.time != Needs::Time::unused) {
    notes.remark(fmt::format(
        "{} does not give its sampling period, so a sample lasts the median gap, {}; frequency sets it",
        printable(name), format_duration(static_cast<double>(source.event.period))));
  }
}

void check_wanted_metrics(const std::string& name, const Contents& contents, const Plan& plan, Notes& notes) {
  for (const WriterStep& writer : plan.given.writers) {
    const std::string& metric = writer.options.text("metric");
    if (plan.inputs.size() == 1 || metric.empty() || find_metric(contents.metrics, metric)) continue;
    const std::string lack = fmt::format("{} has no metric {}", printable(name), in_quotes(metric));
    // The input would count as a run that cost nothing, and so show a change that is not there.
    if (plan.given.readers.back().is_baseline && writer.needs().compares())
      writer.options.reject(lack + " to compare; " + suggest(metric, names_of(contents.metrics)), "metric");
    notes.warn(lack + ", and so adds nothing to it");
  }
}

void check_labels(const std::string& name, const WantedLabels& kept, const WantedLabels& wanted) {
  const auto is_kept = [&](const std::string& key) { return std::ranges::count(kept.keys, key) > 0; };
  if (!kept.has_all() && (wanted.has_all() || !std::ranges::all_of(wanted.keys, is_kept)))
    throw UsageError(printable(name) +
                     " was made of pieces for another pipeline, and lacks labels that this one needs; make "
                     "it with --all-labels");
}

/// A doubt is an error where a filter relies on the doubted fact, and a warning where a timeline only shows
/// it.
void check_doubts(const std::string& name, const Contents& contents, const Plan& plan, Notes& notes) {
  const auto check = [&](const std::string& doubt, bool is_relied_on, bool is_shown) {
    if (doubt.empty()) return;
    const std::string text = fmt::format("{}: {}", printable(name), doubt);
    if (is_relied_on) throw RunError(text);
    if (is_shown) notes.warn(text);
  };
  const bool uses_time = plan.needs.time != Needs::Time::unused;
  check(contents.count_doubt, plan.needs.counts,
        uses_time && contents.sources.front().timing == Timing::sequence);
  check(contents.order_doubt, plan.needs.time == Needs::Time::relied_on, uses_time);
  for (const WriterStep& writer : plan.given.writers) {
    if (!contents.one_side_doubt.empty() && !writer.needs().compares())
      throw RunError(fmt::format("{} cannot show {}: {}", writer.type->about.name, printable(name),
                                 contents.one_side_doubt));
  }
}

}  // namespace

void check_fitness(const std::string& name, const Contents& contents, const Plan& plan, Notes& notes) {
  if (contents.history) check_labels(name, contents.history->labels, plan.needs.labels);
  if (!plan.given.readers.back().is_baseline && std::ranges::none_of(contents.sources, &Source::is_baseline))
    refuse_without_baseline(plan.given);
  for (const Source& source : contents.sources) check_timing(name, source, plan, notes);
  check_wanted_metrics(name, contents, plan, notes);
  check_doubts(name, contents, plan, notes);
}

}  // namespace stackpipe
