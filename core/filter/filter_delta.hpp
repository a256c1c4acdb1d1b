#pragma once

#include "core/model/profile_tables.hpp"
#include "core/report/report.hpp"

namespace stackpipe {

/// Measures the effect of a filter that replaces samples, whose outputs cannot be paired with its inputs.
/// What one stack lost and another gained counts as moved, and the rest as dropped or added.
class FilterDelta {
 public:
  FilterDelta(const ProfileTables& profile, std::size_t metric) : profile_(profile), metric_(metric) {}

  void add_input(const Sample& sample);
  /// Throws a RunError where a total overflows.
  void add_output(const Sample& sample);
  void finish(Report::FilterEffect& effect, Notes& notes);

 private:
  struct Balance {
    Value samples;
    Value value;
  };

  const ProfileTables& profile_;
  std::size_t metric_;
  IdMap<StackId, Balance> balances_;
  std::vector<Value> totals_ = std::vector<Value>(profile_.metrics.size());
};

}  // namespace stackpipe
