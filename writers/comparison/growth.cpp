#include "writers/comparison/growth.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace stackpipe {
namespace {

// Boost tries its long double functions when the program starts, and under Valgrind that aborts it.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double critical_t(double degrees_of_freedom, double risk) {
  return quantile(
      complement(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom), risk));
}

double critical_z(double risk) {
  return quantile(complement(boost::math::normal_distribution<double, InDoubles>(), risk));
}

}  // namespace

double Series::inputs() const {
  double sum = 0;
  for (const Run& run : runs) sum += run.inputs;
  return sum;
}

double Series::mean() const {
  double sum = 0;
  for (const Run& run : runs) sum += run.cost * run.inputs;
  return runs.empty() ? 0 : sum / inputs();
}

Growth::Growth(const Series& before, const Series& after, bool as_ratio, Doubts doubts)
    : is_ratio_(as_ratio && before.mean() > 0 && after.mean() > 0),
      difference_(is_ratio_ ? std::log(after.mean() / before.mean()) : after.mean() - before.mean()),
      inputs_(2 / (1 / before.inputs() + 1 / after.inputs())) {
  // Both sides are assumed to have the same relative variance, so a side with one run uses the other's.
  double deviations = 0;
  double scale = 0;
  for (const Series* side : {&before, &after}) {
    const double mean = side->mean();
    if (mean == 0) continue;
    for (const Series::Run& run : side->runs) deviations += run.inputs * std::pow(run.cost / mean - 1, 2);
    degrees_of_freedom_ += side->degrees_of_freedom.value_or(static_cast<double>(side->runs.size() - 1));
    const double unit = is_ratio_ ? 1 : mean * mean;
    scale += unit / side->inputs();
    from_sampling_ += unit * side->sampling_variance;
  }
  if (degrees_of_freedom_ < 1) degrees_of_freedom_ = 0;
  observed_ = degrees_of_freedom_ > 0 ? scale * deviations / degrees_of_freedom_ : 0;
  assumed_ = from_sampling_ + scale * doubts.between_inputs;
  lasting_ = doubts.of_the_ratio * (is_ratio_ ? 1 : std::pow(after.mean(), 2));
}

double Growth::margin(double risk) const {
  const double z = critical_z(risk);
  double margin = z * std::sqrt(assumed_);
  if (degrees_of_freedom_ > 0) {
    const double by_runs =
        std::max(critical_t(degrees_of_freedom_, risk) * std::sqrt(observed_), z * std::sqrt(from_sampling_));
    // Student's interval is very wide for a few runs, but a few runs must not be less certain than one run.
    margin = observed_ <= assumed_ ? std::min(margin, by_runs) : by_runs;
  }
  return std::hypot(margin, z * std::sqrt(lasting_));
}

std::optional<std::size_t> Growth::inputs_to_exceed(double limit, double risk) const {
  constexpr std::size_t most = 1000;
  const double of_one = inputs_ * (degrees_of_freedom_ > 0 ? std::max(observed_, from_sampling_) : assumed_);
  for (std::size_t inputs = 2; inputs <= most; ++inputs) {
    const auto count = static_cast<double>(inputs);
    if (unscaled(difference_ - critical_t(2 * count - 2, risk) * std::sqrt(of_one / count + lasting_)) >
        limit)
      return inputs;
  }
  return std::nullopt;
}

double Growth::unscaled(double difference) const { return is_ratio_ ? std::expm1(difference) : difference; }

}  // namespace stackpipe
