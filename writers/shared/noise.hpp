// Tells a change from noise. A busy machine slows every function, and a regression slows some.
#pragma once

#include <tsl/robin_map.h>

#include "core/text/hash.hpp"
#include "writers/shared/runs.hpp"

namespace stackpipe {

/// Each function's own cost in each run, by name.
class SelfCosts {
 public:
  explicit SelfCosts(const ProfileTables& profile) : profile_(profile) {}

  void add(StackId stack, std::size_t run, const Amount& amount);

  struct Function {
    std::string_view name;
    Runs::ByRun costs;
  };

  /// In no order that a result may depend on.
  [[nodiscard]] const tsl::robin_map<TextId, Function, Hash>& functions() const { return functions_; }

 private:
  const ProfileTables& profile_;
  tsl::robin_map<TextId, Function, Hash> functions_;
};

/// Something's growth, as it was measured and with the change of the machine's pace taken out.
struct Change {
  Growth plain;
  std::optional<Growth> at_equal_pace;
  double pace = 0;  ///< How much the other functions grew: 0.1 for 10%.

  /// Whether the plain growth is over `limit`, and either interval is too. A wrong yes has the chance `risk`.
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
  /// `others` are the functions that show the machine's pace. All samples have been added to both.
  Noise(const Runs& runs, const SelfCosts& others, bool in_seconds = false);

  /// A function that is named here is left out of its own pace.
  [[nodiscard]] Change change_of(const Runs::ByRun& costs, bool as_ratio,
                                 std::string_view function = {}) const;

  /// The 5% chance of a false alarm is for a whole profile, so each part gets as much of it as it has of the
  /// total.
  [[nodiscard]] NoiseBand band_of(const Runs::ByRun& costs, std::string_view function) const;

  /// How much the median function grew, if that can be the machine's doing.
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
