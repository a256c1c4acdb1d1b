#pragma once

#include <map>

#include "core/model/profile.hpp"
#include "core/report/report.hpp"

namespace stackpipe {

/// Works out what a filter changed that replaces samples, where none can be paired with the one that it came
/// from: what one stack lost and another gained has moved, and the rest was dropped or added.
class Exchange {
 public:
  Exchange(const Profile& profile, std::size_t metric) : profile_(profile), metric_(metric) {}

  void take_out(const Sample& sample);
  /// Throws a RunError where a total overflows.
  void put_in(const Sample& sample);
  void settle(Report::FilterEffect& effect, Notes& notes);

 private:
  struct Balance {
    Value samples;
    Value value;
  };

  const Profile& profile_;
  std::size_t metric_;
  IdMap<StackId, Balance> balances_;
  std::vector<Value> totals_ = std::vector<Value>(profile_.metrics.size());
};

}  // namespace stackpipe
