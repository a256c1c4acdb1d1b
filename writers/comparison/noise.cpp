#include "writers/comparison/noise.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>
#include <limits>
#include <numbers>

namespace stackpipe {
namespace {

// These standard deviations are assumed until there are enough runs to measure them. On a shared two-core
// host, whole runs differ by 16% to 34%, and most functions differ from their run's pace by 3% to 12%.
constexpr double assumed_machine_noise = 0.2;
constexpr double assumed_function_noise = 0.1;

// This keeps rounding errors from turning equal values into a change.
constexpr double rounding_slack = 1e-9;

constexpr std::size_t most_witnesses = 20;
constexpr double least_samples_of_a_witness = 25;

Series at_pace(Series series, const std::vector<double>& paces, double pace_of_side) {
  const double mean = series.mean();
  for (std::size_t run = 0; run < series.runs.size(); ++run) series.runs[run].cost /= paces[run];
  // The paces of single runs affect only the spread, and this scale restores the measured mean. But paired
  // runs weigh
  // differently for each function, so there they move the mean too.
  const bool is_paired = series.degrees_of_freedom.has_value();
  const double scale = mean == 0 ? 0 : (is_paired ? 1 : mean / series.mean()) / pace_of_side;
  for (Series::Run& run : series.runs) run.cost *= scale;
  return series;
}

}  // namespace

void SelfCosts::add(StackId stack, std::size_t run, const Amount& amount) {
  if (stack == StackId::empty || amount.value.is_zero()) return;
  const FrameId leaf = profile_.stacks.key(stack);
  const auto [entry, is_new] = functions_.try_emplace(profile_.symbols.name_id(leaf));
  if (is_new) entry.value().name = profile_.symbols.frame(leaf).name;
  entry.value().costs[run] += amount;
}

bool Change::exceeds(double limit, double risk) const {
  return plain.estimate() > limit &&
         (plain.least(risk / 2) > limit || (at_equal_pace && at_equal_pace->least(risk / 2) > limit));
}

Noise::Noise(const Runs& runs, const SelfCosts& others, bool in_seconds)
    : runs_(runs), in_seconds_(in_seconds) {
  if (runs.compare() != Compare::runs) return;
  const std::vector<Witness> witnesses = pick_witnesses(others);
  pace_ = pace_of(witnesses);
  for (const Witness& witness : witnesses) {
    if (witness.name.empty()) continue;
    std::vector<Witness> rest = witnesses;
    std::erase_if(rest, [&](const Witness& other) { return other.name == witness.name; });
    paces_without_[witness.name] = pace_of(rest);
  }
}

/// Picks the largest functions as witnesses, and the sum of the rest as one more.
std::vector<Noise::Witness> Noise::pick_witnesses(const SelfCosts& others) const {
  const auto size_of = [&](const Runs::ByRun& costs) {
    const auto [before, after] = runs_.sides(costs, in_seconds_);
    const bool is_enough =
        std::max(before.sampling_variance, after.sampling_variance) <= 1 / least_samples_of_a_witness;
    return is_enough ? std::min(before.mean(), after.mean()) : 0;
  };
  std::vector<std::tuple<double, std::string_view, const Runs::ByRun*>> ranked;
  for (const auto& [id, function] : others.functions())
    ranked.emplace_back(-size_of(function.costs), function.name, &function.costs);
  std::ranges::sort(ranked);

  std::vector<Witness> witnesses;
  Runs::ByRun rest;
  for (const auto& [negative_size, name, costs] : ranked) {
    if (negative_size < 0 && witnesses.size() < most_witnesses) {
      witnesses.push_back({name, runs_.sides(*costs, in_seconds_)});
    } else {
      for (const auto& [run, amount] : *costs) rest[run] += amount;
    }
  }
  if (size_of(rest) > 0) witnesses.push_back({"", runs_.sides(rest, in_seconds_)});
  return witnesses;
}

/// Uses medians throughout, so that a few functions that really changed do not move the pace.
Noise::Pace Noise::pace_of(const std::vector<Witness>& witnesses) {
  if (witnesses.empty()) return {};
  const auto median = [&](auto figure_of) {
    std::vector<double> figures;
    for (const Witness& witness : witnesses) {
      if (const std::optional<double> figure = figure_of(witness.sides)) figures.push_back(*figure);
    }
    return figures.empty() ? 0 : boost::math::statistics::median(figures);
  };
  const auto growth = [](const Runs::Sides& sides) {
    return std::log(sides.after.mean() / sides.before.mean());
  };
  const auto paces_of_runs = [&](Series Runs::Sides::*side) {
    std::vector<double> paces;
    for (std::size_t run = 0; run < (witnesses[0].sides.*side).runs.size(); ++run) {
      const double pace = median([&](const Runs::Sides& sides) {
        const Series::Run& own = (sides.*side).runs[run];
        // A paired run has no weight for a function that its pair never runs.
        return own.inputs > 0 ? std::optional(own.cost / (sides.*side).mean()) : std::nullopt;
      });
      paces.push_back(pace > 0 ? pace : 1);
    }
    return paces;
  };

  constexpr double deviation_per_median_distance = 1.4826;
  const double centre = median(growth);
  const double spread = std::pow(deviation_per_median_distance * median([&](const Runs::Sides& sides) {
                                   return std::abs(growth(sides) - centre);
                                 }),
                                 2);
  const double sampling = median([](const Runs::Sides& sides) {
    return sides.before.sampling_variance + sides.after.sampling_variance;
  });
  const auto count = static_cast<double>(witnesses.size());
  // A lone witness that shrank may have been made faster, and would make all else seem to grow.
  const double doubt = witnesses.size() == 1 && centre < 0 ? centre * centre / 2 : 0;
  const Runs::Sides& any = witnesses[0].sides;
  return {
      .witnesses = witnesses.size(),
      .ratio = std::exp(centre),
      .ratio_variance = doubt + std::max(spread, sampling) / count * (count > 2 ? std::numbers::pi / 2 : 1),
      .scatter = std::max(0.0, spread - sampling) / (1 / any.before.inputs() + 1 / any.after.inputs()),
      .before = paces_of_runs(&Runs::Sides::before),
      .after = paces_of_runs(&Runs::Sides::after)};
}

Change Noise::change_of(const Runs::ByRun& costs, bool as_ratio, std::string_view function) const {
  const auto own = paces_without_.find(function);
  const Pace& pace = own != paces_without_.end() ? own->second : pace_;
  const auto [before, after] = runs_.sides(costs, in_seconds_);
  if (!runs_.depends_on_pace()) return {Growth(before, after, as_ratio, {pace.scatter})};

  Change change{Growth(before, after, as_ratio, {std::pow(assumed_machine_noise, 2)})};
  if (pace.witnesses == 0) return change;
  // The assumed scatter has the weight of one witness. The first real witness has none, as it cannot scatter.
  const auto witnesses = static_cast<double>(pace.witnesses);
  const double scatter = (std::pow(assumed_function_noise, 2) + (witnesses - 1) * pace.scatter) / witnesses;
  change.at_equal_pace.emplace(at_pace(before, pace.before, 1), at_pace(after, pace.after, pace.ratio),
                               as_ratio, Growth::Doubts{scatter, pace.ratio_variance});
  change.pace = pace.ratio - 1;
  return change;
}

NoiseBand Noise::band_of(const Runs::ByRun& costs, std::string_view function) const {
  if (!runs_.knows_noise()) {
    const auto [before, after] = runs_.sides(costs);
    return {1 - rounding_slack, 1 + rounding_slack,
            std::abs(after.mean() - before.mean()) > rounding_slack * before.mean()};
  }
  Amount both_sides;
  for (const auto& [run, amount] : costs) both_sides += amount;
  const double share = both_sides.value.share_of(runs_.whole(true).value + runs_.whole(false).value);
  // There are two intervals, each with two ends.
  const double risk = 0.05 / 4 * std::clamp(share, 1e-9, 1.0);

  const Change change = change_of(costs, true, function);
  const double growth = change.plain.estimate();
  double least = change.plain.least(risk);
  double most = change.plain.most(risk);
  if (change.at_equal_pace) {
    least = std::min(growth, std::max(least, change.at_equal_pace->least(risk)));
    most = std::max(growth, std::min(most, change.at_equal_pace->most(risk)));
  }

  const bool is_exceeded = least > rounding_slack || most < -rounding_slack;
  if (change.plain.is_ratio())
    return {(1 + growth) / (1 + most) - rounding_slack, (1 + growth) / (1 + least) + rounding_slack,
            is_exceeded};
  return is_exceeded ? NoiseBand{1, 1, true} : NoiseBand{0, std::numeric_limits<double>::max(), false};
}

std::optional<double> Noise::pace() const {
  return runs_.depends_on_pace() && pace_.witnesses > 2 ? std::optional(pace_.ratio - 1) : std::nullopt;
}

}  // namespace stackpipe
