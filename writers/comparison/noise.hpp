// Tells a change from noise. A busy machine slows every function, while a regression slows only some. The
// "pace" is the slowdown that all functions share.
#pragma once

#include <tsl/robin_map.h>

#include "core/text/hash.hpp"
#include "writers/comparison/runs.hpp"

namespace stackpipe {

/// Each function's self cost in each run. Functions are identified by name.
class SelfCosts {
 public:
  explicit SelfCosts(const ProfileTables& profile) : profile_(profile) {}

  void add(StackId stack, std::size_t run, const Amount& amount);

  struct Function {
    std::string_view name;
    Runs::ByRun costs;
  };

  /// The order is unspecified, so no result may depend on it.
  [[nodiscard]] const tsl::robin_map<TextId, Function, Hash>& functions() const { return functions_; }

 private:
  const ProfileTables& profile_;
  tsl::robin_map<TextId, Function, Hash> functions_;
};

/// The growth of a cost, both as measured and corrected for the change in the machine's pace.
struct Change {
  Growth plain;
  std::optional<Growth> at_equal_pace;
  double pace = 0;  ///< How much the other functions grew: 0.1 for 10%.

  /// Whether the plain growth and at least one of the two intervals are above `limit`. A false positive has
  /// the probability `risk`.
  [[nodiscard]] bool exceeds(double limit, double risk) const;
};

/// The ratios of after to before within which a change is noise.
struct NoiseBand {
  double low;
  double high;
  bool is_exceeded;
};

class Noise {
 public:
  /// The machine's pace is estimated from `others`. All samples must have been added to it and to `runs`.
  Noise(const Runs& runs, const SelfCosts& others, bool in_seconds = false);

  /// `function`, if given, is left out of the estimate of the pace.
  [[nodiscard]] Change change_of(const Runs::ByRun& costs, bool as_ratio,
                                 std::string_view function = {}) const;

  /// The 5% chance of a false alarm applies to the whole profile, and is divided in proportion to cost. Where
  /// noise is not known, every change exceeds it.
  [[nodiscard]] NoiseBand band_of(const Runs::ByRun& costs, std::string_view function) const;

  /// The growth of the median function, if the machine's speed could explain it.
  [[nodiscard]] std::optional<double> pace() const;

 private:
  /// A function with enough samples to show the pace.
  struct Witness {
    std::string_view name;
    Runs::Sides sides;
  };

  struct Pace {
    std::size_t witnesses = 0;
    double ratio = 1;
    double ratio_variance = 0;
    double scatter = 0;            ///< The variance of one function around the pace, in one input.
    std::vector<double> before{};  ///< Each run's pace, as a ratio to the mean of its side.
    std::vector<double> after{};
  };

  [[nodiscard]] std::vector<Witness> pick_witnesses(const SelfCosts& others) const;
  static Pace pace_of(const std::vector<Witness>& witnesses);

  const Runs& runs_;
  bool in_seconds_;
  Pace pace_;
  std::map<std::string_view, Pace> paces_without_;
};

}  // namespace stackpipe
