#pragma once

#include <optional>
#include <vector>

namespace stackpipe {

/// The cost of one item, such as a function, in each run on one side of a comparison.
struct Series {
  struct Run {
    double cost;    ///< The mean cost of the run's inputs.
    double inputs;  ///< More than 1 where inputs were merged. For paired runs it is a weight.
  };

  std::vector<Run> runs;
  /// The variance of the mean, divided by its square. 0 if samples are not counted.
  double sampling_variance = 0;

  std::optional<double> degrees_of_freedom{};  ///< Set if it is not one less than the number of runs.

  [[nodiscard]] double inputs() const;
  [[nodiscard]] double mean() const;
};

/// The growth of a mean from the baseline to the profile, with its confidence interval.
class Growth {
 public:
  /// Assumed variances, each divided by the square of the mean.
  struct Doubts {
    double between_inputs = 0;  ///< Used if there are too few runs to measure the variance.
    double of_the_ratio = 0;    ///< A systematic error, which more runs would not reduce.
  };

  /// With `as_ratio`, and if neither mean is 0, growth is computed from the logarithm of their ratio, because
  /// a slow machine multiplies costs.
  Growth(const Series& before, const Series& after, bool as_ratio, Doubts doubts);

  /// Whether amounts here are shares of the baseline (0.1 for 10% more) and not differences.
  [[nodiscard]] bool is_ratio() const { return is_ratio_; }
  [[nodiscard]] double estimate() const { return unscaled(difference_); }

  /// The bounds of the interval. The true growth is beyond each with the probability `risk`.
  [[nodiscard]] double least(double risk) const { return unscaled(difference_ - margin(risk)); }
  [[nodiscard]] double most(double risk) const { return unscaled(difference_ + margin(risk)); }

  /// The chance that each end of a 95% interval is wrong.
  static constexpr double risk_of_95 = 0.025;

  /// Estimates how many inputs on each side would put `least` above `limit`. Empty if it takes over 1,000.
  [[nodiscard]] std::optional<std::size_t> inputs_to_exceed(double limit, double risk) const;

 private:
  [[nodiscard]] double unscaled(double difference) const;
  [[nodiscard]] double margin(double risk) const;

  bool is_ratio_;
  double difference_;
  double inputs_;  ///< The harmonic mean of the two sides' input counts.
  double degrees_of_freedom_ = 0;
  // Variances of the difference.
  double from_sampling_ = 0;
  double observed_ = 0;  ///< Measured between the runs.
  double assumed_ = 0;
  double lasting_ = 0;
};

}  // namespace stackpipe
