#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

namespace stackpipe::top {

/// The 95% Wilson interval for a share, of which `hits` in `samples` were seen.
inline std::pair<double, double> wilson_interval(double hits, double samples) {
  if (samples <= 0) return {0, 1};
  constexpr double z = 1.959963984540054;
  const double centre = (hits + z * z / 2) / (samples + z * z);
  const double reach = z * std::sqrt(hits * (samples - hits) / samples + z * z / 4) / (samples + z * z);
  return {hits <= 0 ? 0 : std::max(0.0, centre - reach), hits >= samples ? 1 : std::min(1.0, centre + reach)};
}

/// A sum of weighted samples, with the sum of their squares.
struct WeightedSum {
  double value;
  double squares;
};

/// The 95% interval for the share of `part` in `whole`. It is Wilson's, for the number of equal samples that
/// would give the share the same variance.
inline std::pair<double, double> weighted_interval(WeightedSum part, WeightedSum whole) {
  if (whole.value <= 0 || whole.squares <= 0) return {0, 1};
  const double share = part.value / whole.value;
  const double spread =
      (1 - share) * (1 - share) * part.squares + share * share * std::max(0.0, whole.squares - part.squares);
  const double samples = whole.value * whole.value *
                         (spread > 0 && share < 1 ? share * (1 - share) / spread : 1 / whole.squares);
  return wilson_interval(share * samples, samples);
}

/// A value with the samples behind it, and their share of all samples.
struct Estimate {
  double value;
  double samples;
  double share;

  /// Counts vary as Poisson's do, or binomially once their sum is fixed.
  [[nodiscard]] double variance(bool sum_is_fixed) const {
    return samples <= 0 ? 0 : value * value / samples * (sum_is_fixed ? 1 - share : 1);
  }
};

/// Whether two estimates differ by more than sampling explains. The 5% chance of a false alarm is for all
/// `comparisons` together, or every long table would have some.
inline bool exceeds_noise(const Estimate& before, const Estimate& after, bool sums_are_fixed,
                          std::size_t comparisons) {
  const double difference = std::abs(after.value - before.value);
  const double spread = std::sqrt(before.variance(sums_are_fixed) + after.variance(sums_are_fixed));
  if (spread == 0) return difference > 0 && before.samples + after.samples > 9.5;
  return std::erfc(difference / spread / std::sqrt(2.0)) < 0.05 / static_cast<double>(comparisons);
}

}  // namespace stackpipe::top
