#include "writers/comparison/runs.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "core/report/report.hpp"
#include "core/text/escape.hpp"
#include "writers/comparison/pairing.hpp"

namespace stackpipe {
namespace {

bool normalizes(const Options& options) {
  return options.is_declared("normalize") && options.flag("normalize");
}

Compare compare_in(const Options& options) {
  if (!options.is_given("compare")) return normalizes(options) ? Compare::sum : Compare::runs;
  const std::string& name = options.text("compare");
  return name == "sum" ? Compare::sum : name == "runs" ? Compare::runs : Compare::share;
}

/// Whether a metric is known not to depend on the machine's speed. An unknown metric may well be a time.
bool counts_work(const Metric& metric) {
  return bytes_in(metric.unit) || metric.name.ends_with("objects") || metric.name == "Ir" ||
         metric.name.starts_with("instructions") || metric == Metric::calls();
}

}  // namespace

OptionSpec compare_option() {
  return {.name = "compare",
          .type = OptionType::choice,
          .help =
              "runs, the default with a baseline, compares means per input and allows for noise. share "
              "compares shares of each run's total, and sum adds up each side's inputs.",
          .choices = {"sum", "runs", "share"},
          .is_shared = true};
}

std::string describe_change(Value before, Value after) {
  if (before == after) return "same";
  if (before.is_zero() || after.is_zero()) return before.is_zero() ? "new" : "gone";
  return fmt::format("{:+.1f}%", 100 * (after - before).share_of(before));
}

Needs needs_to_compare(const Options& options) {
  return {.baseline = normalizes(options) ? Needs::Baseline::required : Needs::Baseline::compared,
          .runs = compare_in(options) == Compare::sum ? Needs::Runs::merged : Needs::Runs::apart_if_compared};
}

void check_comparison(const Options& options) {
  if (options.flag("normalize") && compare_in(options) == Compare::runs)
    options.reject("normalize scales sums; to scale each run, use compare: share", "normalize");
}

void require_equal_periods(const WriterContext& context) {
  const Options& options = context.options;
  if (context.metric != 0 || normalizes(options) ||
      (options.is_declared("compare") && compare_in(options) == Compare::share))
    return;
  std::array<std::set<Time>, 2> periods;
  for (const Source& source : context.profile.sources_of(0)) {
    if (source.event.period_origin == PeriodOrigin::stated)
      periods.at(source.is_baseline ? 0 : 1).insert(source.event.period);
  }
  if (periods[0].size() != 1 || periods[1].size() != 1 || periods[0] == periods[1]) return;
  options.reject(
      fmt::format("a sample is {} in the baseline and {} in the profile, so their counts do not compare; "
                  "normalize: true compares shares",
                  format_duration(static_cast<double>(*periods[0].begin())),
                  format_duration(static_cast<double>(*periods[1].begin()))));
}

bool compares_versions(const WriterContext& context) {
  if (!context.profile.has_baseline()) return false;
  std::array<std::set<std::uint64_t>, 2> sides;
  for (const Report::Input& input : context.reading->inputs)
    sides.at(input.is_baseline ? 1 : 0).insert(input.fingerprint);
  return sides[0] != sides[1] || sides[0].contains(0);
}

Runs::Runs(const WriterContext& context, bool uses_runs)
    : context_(context),
      compare_(uses_runs ? compare_in(context.options) : Compare::sum),
      normalizes_(normalizes(context.options)),
      clock_(context.profile, context.metric),
      is_sampled_(context.profile.counting_of(context.metric) == Counting::samples),
      depends_on_pace_(compare_ == Compare::runs && !counts_work(context.profile.metrics[context.metric])) {
  if (uses_runs && context.options.is_declared("pair_by") && context.options.is_given("pair_by"))
    pairs_ = std::make_unique<Grouping>(context.profile, context.options.text("pair_by"));
  // A run has a source for each of its events.
  std::map<std::pair<bool, std::uint64_t>, std::size_t> places;
  for (const Source& source : context.profile.sources) {
    std::optional<std::size_t>& run = run_of_source_.emplace_back();
    if (!context.profile.measures(source, context.metric)) continue;
    const bool is_sum = compare_ == Compare::sum;
    const auto inputs = context.inputs_in_runs.find(source.run);
    const auto [place, is_new] =
        places.try_emplace({source.is_baseline, is_sum ? 0 : source.run}, runs_.size());
    if (is_new)
      runs_.push_back({source.name, source.is_baseline,
                       is_sum || inputs == context.inputs_in_runs.end() ? 1 : inputs->second});
    run = place->second;
  }
  if (pairs_) runs_.clear();
}

std::size_t Runs::paired_run(const Sample& sample) {
  const Source& source = context_.profile.source_of(sample.thread);
  const std::size_t pair = pairs_->group_of(sample);
  const auto [place, is_new] =
      paired_runs_.try_emplace({source.is_baseline, source.name, pair}, runs_.size());
  if (is_new) runs_.push_back({source.name, source.is_baseline, 1, {}, pair});
  return place->second;
}

/// Returns how many runs each pair has in the profile and in the baseline.
std::vector<std::array<double, 2>> Runs::runs_in_pairs() const {
  std::vector<std::array<double, 2>> counts(pairs_->values().size());
  for (const Run& run : runs_) ++counts[run.pair].at(run.is_baseline ? 1 : 0);
  return counts;
}

void Runs::check_pairs() const {
  const Options& options = context_.options;
  const std::string key = in_quotes(pairs_->key());
  if (!pairs_->has_matched()) options.reject("no sample has the label " + key, "pair_by");
  std::set<std::pair<bool, std::string_view>> inputs;
  for (const Source& source : context_.profile.sources) inputs.emplace(source.is_baseline, source.name);
  if (inputs.size() < context_.reading->inputs.size())
    options.reject(
        "pair_by needs each run apart, and a partial result has merged some; make it with this pipeline",
        "pair_by");
  const std::vector<std::array<double, 2>> counts = runs_in_pairs();
  std::size_t unpaired = 0;
  for (const std::size_t pair : pairs_->in_order()) {
    if (counts[pair][0] > 0 && counts[pair][1] > 0) continue;
    ++unpaired;
    context_.notes.warn(fmt::format("{} {} is only in the {}, and so is not compared",
                                    printable(pairs_->key()), in_quotes(pairs_->values()[pair]),
                                    counts[pair][0] > 0 ? "profile" : "baseline"));
  }
  if (unpaired == counts.size()) options.reject("no value of " + key + " is on both sides", "pair_by");
}

Amount Runs::amount_in(const Sample& sample) const {
  return {sample.value(context_.metric), sample.count(), clock_.seconds_in(sample),
          context_.metric == context_.profile.default_metric ? sample.squares : Squares{}};
}

std::optional<std::size_t> Runs::add(const Sample& sample) {
  std::optional<std::size_t> run =
      run_of_source_[index_of(context_.profile.symbols.thread(sample.thread).source)];
  if (sample.is_gap || !run) return std::nullopt;
  if (pairs_) run = paired_run(sample);
  const Amount amount = amount_in(sample);
  runs_[*run].whole += amount;
  (is_baseline(*run) ? whole_before_ : whole_) += amount;

  return run;
}

void Runs::check(bool compares_sides) const {
  const Options& options = context_.options;
  if (compare_ == Compare::sum && compares_sides && !normalizes_ &&
      context_.inputs != context_.baseline_inputs) {
    context_.notes.warn(
        fmt::format("under compare: sum, the sum of {} is compared with that of {} in the baseline",
                    count_of(context_.inputs, "input"), context_.baseline_inputs));
  }
  if (count(false) == 0 || (compares_sides && count(true) == 0))
    options.reject("one side has no input with this metric, and so no run to compare", "compare");
  if (pairs_ && compares_sides) check_pairs();
  for (const Run& run : runs_) {
    if (compare_ == Compare::share && run.whole.value.is_zero())
      options.reject(printable(run.name) + " has no samples left, and so no shares", "compare");
  }
}

std::size_t Runs::count(bool of_baseline) const {
  std::size_t inputs = 0;
  for (const Run& run : runs_) inputs += run.is_baseline == of_baseline ? run.inputs : 0;
  return inputs;
}

Runs::Weights Runs::weights(bool in_seconds) const {
  const auto mean = [&](bool of_baseline) {
    return 1 / static_cast<double>(std::max<std::size_t>(1, count(of_baseline)));
  };
  if (!scales_baseline()) return {mean(false), mean(true)};
  return {mean(false), mean(false) * whole_.in(in_seconds).share_of(whole_before_.in(in_seconds))};
}

std::vector<double> Runs::weight_of_each(bool in_seconds) const {
  const Weights of_sides = weights(in_seconds);
  std::vector<double> each;
  for (const Run& run : runs_) each.push_back(run.is_baseline ? of_sides.before : of_sides.now);
  if (!pairs_) return each;
  const std::vector<std::array<double, 2>> counts = runs_in_pairs();
  const auto is_whole = [](const std::array<double, 2>& sides) { return sides[0] > 0 && sides[1] > 0; };

  const std::array runs_of_sides{static_cast<double>(count(false)), static_cast<double>(count(true))};
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const std::array<double, 2>& own = counts[runs_[index].pair];
    const std::size_t side = is_baseline(index) ? 1 : 0;
    each[index] *= is_whole(own) ? runs_of_sides.at(side) / own.at(side) : 0;
  }
  return each;
}

Runs::ByRun Runs::by_side(const Amount& before, const Amount& after) const {
  ByRun amounts;
  for (std::size_t run = 0; run < runs_.size(); ++run) amounts[run] = is_baseline(run) ? before : after;
  return amounts;
}

Runs::Sides Runs::sides(const ByRun& amounts, bool in_seconds) const {
  const double mean_whole = whole_.in(in_seconds).to_double() * weights(in_seconds).now;
  Sides sides;
  Amount sum_before;
  Amount sum_after;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const Run& run = runs_[index];
    const auto found = amounts.find(index);
    const Amount amount = found != amounts.end() ? found->second : Amount{};
    const auto inputs = static_cast<double>(run.inputs);
    const double cost = scales_baseline()
                            ? amount.in(in_seconds).share_of(run.whole.in(in_seconds)) * mean_whole
                            : amount.in(in_seconds).to_double() / inputs;
    (run.is_baseline ? sides.before : sides.after).runs.push_back({cost, inputs});
    (run.is_baseline ? sum_before : sum_after) += amount;
  }
  if (pairs_) {
    std::array<std::vector<std::size_t>, 2> pairs;
    for (const Run& run : runs_) pairs.at(run.is_baseline ? 0 : 1).push_back(run.pair);
    level_pairs(sides.before, sides.after, pairs[0], pairs[1], pairs_->values().size());
  }
  // Counts have a Poisson distribution, or a binomial one if their sum is fixed.
  const auto variance = [&](const Amount& sum, const Amount& whole) {
    if (!is_sampled_ || sum.effective_samples() == 0) return 0.0;
    return (scales_baseline() ? 1 - sum.samples.share_of(whole.samples) : 1) / sum.effective_samples();
  };
  sides.before.sampling_variance = variance(sum_before, whole_before_);
  sides.after.sampling_variance = variance(sum_after, whole_);
  return sides;
}

std::string Runs::in_words() const {
  if (count(false) + count(true) <= 2) return {};
  if (count(false) == count(true)) return fmt::format("the mean of {} a side", count_of(count(false), "run"));
  return fmt::format("the mean of {} before and {} after", count_of(count(true), "run"), count(false));
}

}  // namespace stackpipe
