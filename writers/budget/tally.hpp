#pragma once

#include <tsl/robin_map.h>

#include "filters/shared/frame_matcher.hpp"
#include "writers/comparison/noise.hpp"
#include "writers/comparison/runs.hpp"

namespace stackpipe::budget {

/// What a limit is checked against: the cost of a rule's functions together, or of one function.
struct Costs {
  Amount self{};
  Amount total{};
  Amount total_before{};
  Runs::ByRun total_by_run{};
};

/// The caller of a match, that match, and the function that was running.
struct CallPath {
  std::string text;
  double now = 0;
  double before = 0;
};

/// A function's mean self cost on each side.
struct FunctionChange {
  std::string_view name;
  FrameText place;  ///< Its frame with the most self cost in the profile.
  double now = 0;
  double before = 0;
};

/// Adds samples up for each stack and each run.
class Tally {
 public:
  struct Stack {
    StackId id;
    std::vector<std::pair<std::size_t, Amount>> by_run{};
  };

  /// Says whether the innermost frame of a stack is one of the functions in question.
  using Test = std::function<bool(StackId)>;

  explicit Tally(const WriterContext& context);

  void add(const Sample& sample);

  [[nodiscard]] const Runs& runs() const { return runs_; }
  [[nodiscard]] const std::vector<Stack>& stacks() const { return stacks_; }

  /// Adds a stack to `costs`. With `is_running`, it counts as self cost too.
  void add_to(Costs& costs, const Stack& stack, bool is_running) const;

  /// The self costs of the stacks that pass the test.
  [[nodiscard]] SelfCosts self_costs(const Test& is_wanted) const;

  /// Returns the call paths through the matches, sorted by text. With `only_self`, only those that end in a
  /// match.
  [[nodiscard]] std::vector<CallPath> paths_of(const Test& is_match, bool only_self, bool in_seconds) const;

  /// Returns the functions whose self cost grew most, or without a baseline is largest.
  [[nodiscard]] std::vector<FunctionChange> largest_growth(std::size_t most) const;

  /// The frame of the match that has the most cost in the profile, for its file and line.
  [[nodiscard]] FrameText place_of(const Test& is_match) const;

 private:
  /// The weighted amounts of the profile and of the baseline.
  [[nodiscard]] std::pair<double, double> means_of(const Stack& stack, const std::vector<double>& weights,
                                                   bool in_seconds) const;
  [[nodiscard]] std::string path_through(StackId match, StackId stack) const;
  [[nodiscard]] FrameText hottest_of(const std::map<FrameId, Value>& costs) const;

  const ProfileTables& profile_;
  Runs runs_;
  std::vector<Stack> stacks_;
  IdMap<StackId, std::size_t> stack_numbers_;                ///< The index in `stacks_` plus 1.
  tsl::robin_map<std::uint64_t, std::size_t, Hash> places_;  ///< By stack and run: the index in `by_run`.
};

}  // namespace stackpipe::budget
