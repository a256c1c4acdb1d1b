#pragma once

#include "core/text/units.hpp"
#include "writers/budget/tally.hpp"
#include "writers/budget/verdicts.hpp"

namespace stackpipe::budget {

/// Checks the tallied amounts against a rule's limits.
class Judge {
 public:
  Judge(const WriterContext& context, const Tally& tally);

  /// `kind` is self, total or increase. The rule must have that limit.
  [[nodiscard]] Verdict judge(Rule& rule, std::string_view kind) const;

 private:
  struct Finding {
    Outcome outcome;
    std::string figures;
    std::string remark{};
  };

  [[nodiscard]] Finding weigh_totals(const Rule& rule, std::string_view kind, const Quantity& limit,
                                     bool in_seconds) const;
  [[nodiscard]] Finding weigh_runs(const Rule& rule, const Quantity& limit, bool in_seconds) const;
  [[nodiscard]] std::vector<std::string> paths_to_blame(Rule& rule, bool only_self, bool in_seconds) const;
  [[nodiscard]] std::string advice_when_unsure(const Change& change, double bound, double risk) const;
  [[nodiscard]] double risk_for(const Rule& rule) const;
  [[nodiscard]] std::string signed_amount(double change, bool in_seconds) const;
  [[nodiscard]] Value amount_of(const Quantity& limit, const Options& rule, std::string_view kind) const;

  const WriterContext& context_;
  const Tally& tally_;
  const Runs& runs_;
  std::string unit_;
};

}  // namespace stackpipe::budget
