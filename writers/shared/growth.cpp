#include "writers/shared/growth.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>

namespace stackpipe {
namespace {

double critical_t(double degrees_of_freedom, double risk) {
  // Boost tries its long double functions when the program starts, and under Valgrind that aborts it.
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return quantile(
      complement(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom), risk));
}

/// With `is_relative`, it is in units of the side's mean. A single run is taken to vary as the other side's
/// do.
double variance_of(const std::vector<double>& runs, const std::vector<double>& others, double grain,
                   bool is_relative) {
  const std::vector<double>& several = runs.size() > 1 ? runs : others;
  const double unit = is_relative ? mean_of(several) : 1;
  return std::max(boost::math::statistics::sample_variance(several), grain * grain) / (unit * unit);
}

}  // namespace

double mean_of(const std::vector<double>& runs) { return boost::math::statistics::mean(runs); }

std::optional<Growth> Growth::between(const std::vector<double>& before, const std::vector<double>& after,
                                      bool as_ratio, double grain) {
  if (before.size() + after.size() < 3) return std::nullopt;
  Growth growth;
  const double from = mean_of(before);
  const double to = mean_of(after);
  growth.is_ratio_ = as_ratio && from > 0 && to > 0;
  growth.difference_ = growth.is_ratio_ ? std::log(to / from) : to - from;
  const double variance_before = variance_of(before, after, grain, growth.is_ratio_);
  const double variance_after = variance_of(after, before, grain, growth.is_ratio_);
  growth.variance_of_a_pair_ = variance_before + variance_after;

  const auto runs_before = static_cast<double>(before.size());
  const auto runs_after = static_cast<double>(after.size());
  const double of_before = variance_before / runs_before;
  const double of_after = variance_after / runs_after;
  const double variance = of_before + of_after;
  growth.standard_error_ = std::sqrt(variance);
  growth.degrees_of_freedom_ =
      before.size() == 1 || after.size() == 1 || variance == 0
          ? runs_before + runs_after - 2
          : variance * variance /
                (of_before * of_before / (runs_before - 1) + of_after * of_after / (runs_after - 1));
  return growth;
}

std::optional<std::size_t> Growth::runs_to_exceed(double limit, double risk) const {
  constexpr std::size_t most_runs = 1000;
  for (std::size_t runs = 2; runs <= most_runs; ++runs) {
    const auto count = static_cast<double>(runs);
    const double margin = critical_t(2 * count - 2, risk) * std::sqrt(variance_of_a_pair_ / count);
    if (unscaled(difference_ - margin) > limit) return runs;
  }
  return std::nullopt;
}

double Growth::unscaled(double difference) const { return is_ratio_ ? std::expm1(difference) : difference; }

double Growth::reach(double risk) const { return critical_t(degrees_of_freedom_, risk) * standard_error_; }

}  // namespace stackpipe
