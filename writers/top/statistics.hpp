#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

namespace stackpipe::top {

/// The 95% Wilson interval for the proportion of `hits` in `samples`.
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

}  // namespace stackpipe::top
