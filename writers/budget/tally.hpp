#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <string>
#include <vector>

#include "core/component/writer.hpp"
#include "filters/shared/frame_matcher.hpp"
#include "writers/shared/timekeeper.hpp"

namespace stackpipe::budget {

struct Amount {
  Value value;
  Value seconds;

  void operator+=(const Amount& other) {
    value += other.value;
    seconds += other.seconds;
  }
  [[nodiscard]] Value in(bool as_seconds) const { return as_seconds ? seconds : value; }
};

struct Rule {
  const Options& options;
  FrameMatcher matcher;
  Amount self{};
  Amount total{};
  Amount total_before{};
  std::vector<Amount> total_by_run{};
  bool has_matched = false;  ///< In the profile itself.
};

/// One input.
struct Run {
  std::string name;
  bool is_baseline;
  Amount whole{};
};

/// Adds samples up for each rule and each run.
class Tally {
 public:
  explicit Tally(const WriterContext& context);

  void add(const Sample& sample);

  [[nodiscard]] std::vector<Rule>& rules() { return rules_; }
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] std::size_t run_count(bool of_baseline) const;
  [[nodiscard]] Amount whole(bool of_baseline) const;
  [[nodiscard]] const Timekeeper& clock() const { return clock_; }

  /// What the amounts of each side are multiplied by before they are compared.
  struct Weights {
    double now = 1;
    double before = 1;
  };

  /// Up to three of a rule's call paths with their growth, the largest first. A path is the caller of the
  /// outermost match, that match, and the function that was running.
  [[nodiscard]] std::vector<std::pair<double, std::string>> paths_that_grew(Rule& rule, Weights weights,
                                                                            bool in_seconds) const;

 private:
  struct StackAmounts {
    Amount now;
    Amount before;
  };

  [[nodiscard]] std::string path_to(StackId stack, FrameMatcher& matcher) const;

  const Profile& profile_;
  std::size_t metric_;
  Timekeeper clock_;
  std::vector<Rule> rules_;
  std::vector<Run> runs_;
  std::vector<std::optional<std::size_t>> run_of_source_;
  tsl::robin_map<StackId, StackAmounts> matched_stacks_;  ///< Only where there is a baseline.
  bool has_baseline_;
};

}  // namespace stackpipe::budget
