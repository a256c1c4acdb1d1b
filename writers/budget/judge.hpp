#pragma once

#include "core/text/units.hpp"
#include "writers/budget/tally.hpp"
#include "writers/budget/verdicts.hpp"

namespace stackpipe::budget {

/// Checks costs against one limit of one rule.
class Judge {
 public:
  struct Finding {
    Outcome outcome;
    std::string figures;
    std::string remark{};
    Json::Members exact_figures{};
  };

  /// `kind` is self, total or increase, and the rule must have that limit. The machine's pace is estimated
  /// from `others`.
  Judge(const WriterContext& context, const Tally& tally, const Options& rule, std::string_view kind,
        const SelfCosts& others);

  /// The rule's part of the 5% chance of a false alarm.
  [[nodiscard]] double risk() const;

  /// `function`, if given, is left out of the pace.
  [[nodiscard]] Finding weigh(const Costs& costs, double risk, std::string_view function = {}) const;

  /// The mean total of the baseline and of the profile.
  [[nodiscard]] std::pair<double, double> means_of(const Costs& costs) const;

  /// `subject` starts the verdict's sentence, and `is_match` says whose call paths it lists.
  [[nodiscard]] Verdict verdict_on(const std::string& subject, const Finding& finding,
                                   const Tally::Test& is_match) const;

 private:
  [[nodiscard]] Finding weigh_totals(const Costs& costs) const;
  [[nodiscard]] Finding weigh_runs(const Costs& costs, double risk, std::string_view function) const;
  [[nodiscard]] std::vector<std::string> paths_to_blame(const Tally::Test& is_match) const;
  [[nodiscard]] std::string advice_when_unsure(const Change& change, double bound, double risk) const;
  [[nodiscard]] std::string signed_amount(double change) const;
  [[nodiscard]] Value limit_as_amount() const;

  const WriterContext& context_;
  const Tally& tally_;
  const Runs& runs_;
  const Options& rule_;
  std::string_view kind_;
  Quantity limit_;
  bool in_seconds_;
  std::string unit_;            ///< Of the amounts that are judged.
  std::optional<Noise> noise_;  ///< Set if an increase is judged over runs.
};

}  // namespace stackpipe::budget
