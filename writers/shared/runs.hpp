// The option `compare`, which every writer that holds a profile against a baseline reads alike.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/component/writer.hpp"
#include "writers/shared/growth.hpp"
#include "writers/shared/timekeeper.hpp"

namespace stackpipe {

enum class Compare : std::uint8_t { sum, runs, share };

OptionSpec compare_option();
Needs needs_to_compare(const Options& options);

/// For a writer that has the option `normalize` too.
void check_comparison(const Options& options);

/// Tells which run a sample is of, and what each side's sums must be multiplied by before they compare.
class Runs {
 public:
  /// A metric's value, and the time that it stands for where that is known.
  struct Amount {
    Value value;
    Value seconds;

    void operator+=(const Amount& other) {
      value += other.value;
      seconds += other.seconds;
    }
    [[nodiscard]] Value in(bool as_seconds) const { return as_seconds ? seconds : value; }
  };

  /// Something's amount in each run that has any.
  using ByRun = std::map<std::size_t, Value>;

  struct Weights {
    double now = 1;
    double before = 1;

    /// A weight of 1 keeps a value exact.
    [[nodiscard]] Value of_now(Value value) const { return now == 1 ? value : value.scaled(now); }
    [[nodiscard]] Value of_before(Value value) const { return before == 1 ? value : value.scaled(before); }
  };

  struct Sides {
    std::vector<double> before;
    std::vector<double> after;
  };

  /// Without `uses_runs`, it adds inputs up whatever the option says.
  Runs(const WriterContext& context, bool uses_runs);

  /// Counts a sample toward its run, and returns that. Nothing for a sample of another event.
  std::optional<std::size_t> add(const Sample& sample);

  /// After the last sample: refuses runs that cannot be compared, and warns of sums that mislead.
  void check(bool compares_sides) const;

  [[nodiscard]] Compare compare() const { return compare_; }
  [[nodiscard]] bool is_baseline(std::size_t run) const { return runs_[run].is_baseline; }
  [[nodiscard]] std::size_t count(bool of_baseline) const;
  [[nodiscard]] Amount amount_in(const Sample& sample) const;
  [[nodiscard]] Amount whole(bool of_baseline) const;
  [[nodiscard]] const Timekeeper& clock() const { return clock_; }

  /// Whether the baseline is scaled to the profile's whole.
  [[nodiscard]] bool scales_baseline() const { return normalizes_ || compare_ == Compare::share; }
  [[nodiscard]] Weights weights(bool in_seconds = false) const;

  /// Whether there are enough runs to show how they vary.
  [[nodiscard]] bool shows_noise() const { return compare_ != Compare::sum && runs_.size() > 2; }

  /// An amount in every run. For shares, each run is scaled to the profile's mean whole.
  [[nodiscard]] Sides sides(const ByRun& amounts, bool in_seconds = false) const;
  [[nodiscard]] std::optional<Growth> growth(const ByRun& amounts, bool as_ratio,
                                             bool in_seconds = false) const;

  /// Such as "the mean of 5 runs a side". Empty for sums.
  [[nodiscard]] std::string in_words() const;

 private:
  struct Run {
    std::string name;
    bool is_baseline;
    Amount whole{};
  };

  WriterContext context_;
  Compare compare_;
  bool normalizes_;
  Timekeeper clock_;
  std::vector<Run> runs_;
  std::vector<std::optional<std::size_t>> run_of_source_;
  Amount whole_;
  Amount whole_before_;
  Value samples_;
};

}  // namespace stackpipe
