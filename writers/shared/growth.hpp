#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

namespace stackpipe {

double mean_of(const std::vector<double>& runs);

/// How much the mean of some runs grew over that of others, and how well their spread lets us know that.
class Growth {
 public:
  /// Nothing if there are fewer than three runs in all, as those show no spread. Each side needs one.
  /// With `as_ratio`, and if neither mean is 0, it takes the logarithm of their ratio: a slow machine
  /// multiplies. `grain` is what one sample adds to a run. Runs that happen to be equal are still uncertain
  /// by that.
  static std::optional<Growth> between(const std::vector<double>& before, const std::vector<double>& after,
                                       bool as_ratio, double grain = 0);

  /// Whether amounts here are shares of the baseline (0.1 for 10% more) and not differences.
  [[nodiscard]] bool is_ratio() const { return is_ratio_; }
  [[nodiscard]] double estimate() const { return unscaled(difference_); }

  /// The true growth is below `least`, or above `most`, with the chance `risk` each. This is Welch's
  /// interval, or Student's where one side has a single run.
  [[nodiscard]] double least(double risk) const { return unscaled(difference_ - reach(risk)); }
  [[nodiscard]] double most(double risk) const { return unscaled(difference_ + reach(risk)); }

  /// Whether the 95% interval leaves out no change at all.
  [[nodiscard]] bool exceeds_noise() const { return std::abs(difference_) > reach(risk_of_95); }

  /// The chance that each end of a 95% interval is wrong.
  static constexpr double risk_of_95 = 0.025;

  /// How many runs a side would put `least` above `limit`, if they were like these. Nothing if over 1,000.
  [[nodiscard]] std::optional<std::size_t> runs_to_exceed(double limit, double risk) const;

 private:
  [[nodiscard]] double unscaled(double difference) const;
  [[nodiscard]] double reach(double risk) const;

  bool is_ratio_ = false;
  double difference_ = 0;
  double variance_of_a_pair_ = 0;  ///< Of the difference between one run of each side.
  double standard_error_ = 0;
  double degrees_of_freedom_ = 0;
};

}  // namespace stackpipe
