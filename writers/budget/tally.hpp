#pragma once

#include <tsl/robin_map.h>

#include <string>
#include <vector>

#include "filters/shared/frame_matcher.hpp"
#include "writers/shared/noise.hpp"
#include "writers/shared/runs.hpp"

namespace stackpipe::budget {

struct Rule {
  const Options& options;
  FrameMatcher matcher;
  SelfCosts others;  ///< The samples that the rule does not match, if it limits an increase.
  Amount self{};
  Amount total{};
  Amount total_before{};
  Runs::ByRun total_by_run{};
  bool has_matched = false;  ///< Matches in the baseline do not count.
};

/// The caller of a rule's match, that match, and the function that was running.
struct CallPath {
  std::string text;
  double now;
  double before;
};

/// Adds samples up for each rule and each run.
class Tally {
 public:
  explicit Tally(const WriterContext& context);

  void add(const Sample& sample);

  [[nodiscard]] std::vector<Rule>& rules() { return rules_; }
  [[nodiscard]] const Runs& runs() const { return runs_; }

  /// Returns the rule's call paths, sorted by text, with each side's amounts weighted. With `only_self`,
  /// returns only those that end in a match.
  [[nodiscard]] std::vector<CallPath> paths_of(Rule& rule, bool only_self, bool in_seconds) const;

 private:
  struct StackAmounts {
    Amount now;
    Amount before;
  };

  [[nodiscard]] std::string path_through(StackId match, StackId stack) const;

  const ProfileTables& profile_;
  Runs runs_;
  std::vector<Rule> rules_;
  tsl::robin_map<StackId, StackAmounts> matched_stacks_;
};

}  // namespace stackpipe::budget
