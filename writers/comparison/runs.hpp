// The option `compare`, shared by all writers that compare a profile with a baseline.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/component/writer.hpp"
#include "writers/comparison/growth.hpp"
#include "writers/shared/amount.hpp"
#include "writers/shared/grouping.hpp"
#include "writers/shared/timekeeper.hpp"

namespace stackpipe {

enum class Compare : std::uint8_t { sum, runs, share };

OptionSpec compare_option();
Needs needs_to_compare(const Options& options);

/// Rejects `normalize` together with `compare: runs`. The writer must have both options.
void check_comparison(const Options& options);

/// Throws a UsageError if sample counts would be compared across different sampling frequencies.
void require_equal_periods(const WriterContext& context);

/// Whether the baseline is another recording than the profile, so that files and lines may have moved. It is
/// not if filters have made both sides from the same inputs.
bool compares_versions(const WriterContext& context);

/// Assigns samples to runs, and gives the weights that make the two sides' sums comparable.
class Runs {
 public:
  /// An amount for each run. A missing run has zero.
  using ByRun = std::map<std::size_t, Amount>;

  struct Weights {
    double now = 1;
    double before = 1;

    /// A weight of 1 keeps a value exact.
    [[nodiscard]] Value of_now(Value value) const { return now == 1 ? value : value.scaled(now); }
    [[nodiscard]] Value of_before(Value value) const { return before == 1 ? value : value.scaled(before); }
  };

  struct Sides {
    Series before;
    Series after;
  };

  /// Without `uses_runs`, the options `compare` and `pair_by` are ignored, and each side is one run, as under
  /// `sum`.
  Runs(const WriterContext& context, bool uses_runs);

  /// Adds a sample to its run, and returns the run. Returns nothing for a gap or a sample of another event.
  std::optional<std::size_t> add(const Sample& sample);

  /// Throws a UsageError if the runs cannot be compared. Call this after the last sample.
  void check(bool compares_sides) const;

  [[nodiscard]] Compare compare() const { return compare_; }
  [[nodiscard]] bool is_baseline(std::size_t run) const { return runs_[run].is_baseline; }
  /// The divisor of a side's sums: the number of its inputs, or 1 under `sum`.
  [[nodiscard]] std::size_t count(bool of_baseline) const;
  [[nodiscard]] Amount amount_in(const Sample& sample) const;
  [[nodiscard]] const Amount& whole(bool of_baseline) const { return of_baseline ? whole_before_ : whole_; }
  [[nodiscard]] const Timekeeper& clock() const { return clock_; }

  /// Whether the baseline is scaled to the profile's total.
  [[nodiscard]] bool scales_baseline() const { return normalizes_ || compare_ == Compare::share; }
  [[nodiscard]] Weights weights(bool in_seconds = false) const;

  /// What a run's amounts are multiplied by, so that each side's runs add up to the mean that `sides` gives.
  [[nodiscard]] std::vector<double> weight_of_each(bool in_seconds) const;

  /// Whether there are enough runs to show how they vary.
  [[nodiscard]] bool shows_noise() const { return runs_.size() > 2; }
  /// Whether anything tells noise from change: counts of samples, several runs, or the usual noise of
  /// machines.
  [[nodiscard]] bool knows_noise() const { return is_sampled_ || shows_noise() || depends_on_pace_; }

  /// Whether a slower machine would raise the figures. It does not raise shares, bytes or counts of
  /// instructions.
  [[nodiscard]] bool depends_on_pace() const { return depends_on_pace_; }

  /// Makes a ByRun from two sums. Valid only without `shows_noise`, when each side is one run.
  [[nodiscard]] ByRun by_side(const Amount& before, const Amount& after) const;

  /// Turns amounts into a series for each side. For shares, each run is scaled to the profile's mean total.
  [[nodiscard]] Sides sides(const ByRun& amounts, bool in_seconds = false) const;

  /// Returns a phrase such as "the mean of 5 runs a side". It is empty for sums, and for one input a side.
  [[nodiscard]] std::string in_words() const;

 private:
  struct Run {
    std::string name;
    bool is_baseline;
    std::size_t inputs;
    Amount whole{};
    std::size_t pair = 0;
  };

  std::size_t paired_run(const Sample& sample);
  [[nodiscard]] std::vector<std::array<double, 2>> runs_in_pairs() const;
  void check_pairs() const;

  WriterContext context_;
  Compare compare_;
  bool normalizes_;
  Timekeeper clock_;
  std::vector<Run> runs_;
  std::vector<std::optional<std::size_t>> run_of_source_;
  /// With the option `pair_by`, a run is the samples of one input that have one value of that label.
  std::unique_ptr<Grouping> pairs_;
  std::map<std::tuple<bool, std::string_view, std::size_t>, std::size_t> paired_runs_;
  Amount whole_;
  Amount whole_before_;
  bool is_sampled_;
  bool depends_on_pace_;
};

/// The option `normalize`, for writers that compare with a baseline.
inline OptionSpec normalize_option() {
  return {.name = "normalize",
          .type = OptionType::flag,
          .default_value = "false",
          .help = "Scale the baseline to the same total, for recordings of different lengths."};
}

/// Returns "+12.5%", "new", "gone" or "same".
std::string describe_change(Value before, Value after);

}  // namespace stackpipe
