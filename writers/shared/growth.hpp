#pragma once

#include <optional>
#include <vector>

namespace stackpipe {

/// What something cost in the runs of one side of a comparison.
struct Series {
  struct Run {
    double cost;    ///< For each input.
    double inputs;  ///< More than 1 where inputs were merged.
  };

  std::vector<Run> runs;
  double sampling_variance = 0;  ///< Of the mean, as a share of its square. 0 where samples are not counted.

  [[nodiscard]] double inputs() const;
  [[nodiscard]] double mean() const;
};

/// How much a mean grew from one side to the other, and how well the noise lets us know that.
class Growth {
 public:
  /// Both are variances, as shares of a mean's square.
  struct Doubts {
    double between_inputs = 0;  ///< What to assume where there are too few runs to show it.
    double of_the_ratio = 0;    ///< An error that more runs would not lessen.
  };

  /// With `as_ratio`, and if neither mean is 0, it takes the logarithm of their ratio: a slow machine
  /// multiplies.
  Growth(const Series& before, const Series& after, bool as_ratio, Doubts doubts);

  /// Whether amounts here are shares of the baseline (0.1 for 10% more) and not differences.
  [[nodiscard]] bool is_ratio() const { return is_ratio_; }
  [[nodiscard]] double estimate() const { return unscaled(difference_); }

  /// The true growth is below `least`, or above `most`, with the chance `risk` each.
  [[nodiscard]] double least(double risk) const { return unscaled(difference_ - margin(risk)); }
  [[nodiscard]] double most(double risk) const { return unscaled(difference_ + margin(risk)); }

  /// The chance that each end of a 95% interval is wrong.
  static constexpr double risk_of_95 = 0.025;

  /// About how many inputs a side would put `least` above `limit`. Nothing if it takes over 1,000.
  [[nodiscard]] std::optional<std::size_t> inputs_to_exceed(double limit, double risk) const;

 private:
  [[nodiscard]] double unscaled(double difference) const;
  [[nodiscard]] double margin(double risk) const;

  bool is_ratio_;
  double difference_;
  double inputs_;  ///< The harmonic mean of the two sides'.
  double degrees_of_freedom_ = 0;
  // Variances of the difference.
  double from_sampling_ = 0;
  double observed_ = 0;  ///< Between the runs.
  double assumed_ = 0;
  double lasting_ = 0;
};

}  // namespace stackpipe
