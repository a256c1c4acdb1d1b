#include "writers/shared/runs.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

Compare compare_in(const Options& options) {
  const std::string& name = options.text("compare");
  return name == "sum" ? Compare::sum : name == "runs" ? Compare::runs : Compare::share;
}

}  // namespace

OptionSpec compare_option() {
  return {.name = "compare",
          .type = OptionType::choice,
          .default_value = "sum",
          .help =
              "sum adds up each side's inputs, runs treats each input as one run, and share compares shares "
              "of each run's total.",
          .choices = {"sum", "runs", "share"},
          .is_shared = true};
}

Needs needs_to_compare(const Options& options) {
  return {.compares = true,
          .baseline = options.is_declared("normalize") && options.flag("normalize"),
          .compared_runs = compare_in(options) != Compare::sum};
}

void check_comparison(const Options& options) {
  if (options.flag("normalize") && compare_in(options) == Compare::runs)
    options.reject("normalize scales sums; to scale each run, use compare: share", "normalize");
}

Runs::Runs(const WriterContext& context, bool uses_runs)
    : context_(context),
      compare_(uses_runs ? compare_in(context.options) : Compare::sum),
      normalizes_(context.options.is_declared("normalize") && context.options.flag("normalize")),
      clock_(context.profile, context.metric) {
  // An input has a source for each of its events.
  std::map<std::pair<bool, std::string_view>, std::size_t> places;
  for (const Source& source : context.profile.sources) {
    std::optional<std::size_t>& run = run_of_source_.emplace_back();
    if (!context.profile.measures(source, context.metric)) continue;
    const auto [place, is_new] = places.try_emplace({source.is_baseline, source.name}, runs_.size());
    if (is_new) runs_.push_back({source.name, source.is_baseline});
    run = place->second;
  }
}

Runs::Amount Runs::amount_in(const Sample& sample) const {
  return {sample.value(context_.metric), clock_.seconds_in(sample)};
}

std::optional<std::size_t> Runs::add(const Sample& sample) {
  const std::optional<std::size_t> run =
      run_of_source_[index_of(context_.profile.symbols.thread(sample.thread).source)];
  if (sample.is_absent || !run) return std::nullopt;
  const Amount amount = amount_in(sample);
  runs_[*run].whole += amount;
  (is_baseline(*run) ? whole_before_ : whole_) += amount;
  samples_ += sample.count();
  return run;
}

void Runs::check(bool compares_sides) const {
  const Options& options = context_.options;
  if (compare_ == Compare::sum) {
    if (!compares_sides || normalizes_ || context_.inputs == context_.baseline_inputs) return;
    return context_.notes.warn(
        fmt::format("{}: the sum of {} is compared with that of {} in the baseline; if each is a run, give "
                    "this writer compare: runs",
                    options.place(), count_of(context_.inputs, "input"), context_.baseline_inputs));
  }
  if (count(false) == 0 || (compares_sides && count(true) == 0))
    options.reject("one side has no input with this metric, and so no run to compare", "compare");
  for (const Run& run : runs_) {
    if (compare_ == Compare::share && run.whole.value.is_zero())
      options.reject(printable(run.name) + " has no samples left, and so no shares", "compare");
  }
}

std::size_t Runs::count(bool of_baseline) const {
  return static_cast<std::size_t>(std::ranges::count(runs_, of_baseline, &Run::is_baseline));
}

Runs::Amount Runs::whole(bool of_baseline) const { return of_baseline ? whole_before_ : whole_; }

Runs::Weights Runs::weights(bool in_seconds) const {
  const auto mean = [&](bool of_baseline) {
    return compare_ == Compare::sum ? 1
                                    : 1 / static_cast<double>(std::max<std::size_t>(1, count(of_baseline)));
  };
  if (!scales_baseline()) return {mean(false), mean(true)};
  return {mean(false), mean(false) * whole_.in(in_seconds).share_of(whole_before_.in(in_seconds))};
}

Runs::Sides Runs::sides(const ByRun& amounts, bool in_seconds) const {
  const double mean_whole = whole_.in(in_seconds).to_double() * weights(in_seconds).now;
  Sides sides;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    const auto found = amounts.find(run);
    const Value amount = found != amounts.end() ? found->second : Value{};
    (is_baseline(run) ? sides.before : sides.after)
        .push_back(compare_ == Compare::share ? amount.share_of(runs_[run].whole.in(in_seconds)) * mean_whole
                                              : amount.to_double());
  }
  return sides;
}

std::optional<Growth> Runs::growth(const ByRun& amounts, bool as_ratio, bool in_seconds) const {
  const bool is_sampled = context_.profile.counting_of(context_.metric) == Counting::samples;
  const double grain =
      is_sampled ? (whole_.in(in_seconds) + whole_before_.in(in_seconds)).share_of(samples_) : 0;
  const Sides both = sides(amounts, in_seconds);
  return Growth::between(both.before, both.after, as_ratio, grain);
}

std::string Runs::in_words() const {
  if (compare_ == Compare::sum) return {};
  if (count(false) == count(true)) return fmt::format("the mean of {} a side", count_of(count(false), "run"));
  return fmt::format("the mean of {} before and {} after", count_of(count(true), "run"), count(false));
}

}  // namespace stackpipe
