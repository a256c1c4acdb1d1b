#pragma once

#include <tsl/robin_map.h>

#include "core/text/hash.hpp"
#include "writers/shared/amount.hpp"
#include "writers/shared/function_names.hpp"
#include "writers/shared/grouping.hpp"

namespace stackpipe::top {

/// Each function's cost in each group of samples. Only the pairs that occur take memory.
class Breakdown {
 public:
  struct Costs {
    Value self;
    Value total;
  };

  Breakdown(const ProfileTables& profile, const std::string& key) : grouping_(profile, key) {}

  /// Call this for each sample, and then `add` once for each function on its stack.
  void start(const Sample& sample, const Amount& amount) {
    group_ = grouping_.group_of(sample);
    wholes_.resize(grouping_.values().size());
    wholes_[group_] += amount;
    value_ = amount.value;
  }

  void add(FunctionId function, bool is_running) {
    Costs& costs = costs_[key_of(function, group_)];
    costs.total += value_;
    if (is_running) costs.self += value_;
  }

  [[nodiscard]] const Grouping& grouping() const { return grouping_; }
  [[nodiscard]] const Amount& whole(std::size_t group) const { return wholes_[group]; }

  [[nodiscard]] Costs of(FunctionId function, std::size_t group) const {
    const auto found = costs_.find(key_of(function, group));
    return found != costs_.end() ? found->second : Costs{};
  }

  /// Calls `visit(function, group, costs)` for each pair, in no particular order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const auto& [key, costs] : costs_) visit(id_at<FunctionId>(key >> 32), key & UINT32_MAX, costs);
  }

 private:
  static std::uint64_t key_of(FunctionId function, std::size_t group) {
    return std::uint64_t{index_of(function)} << 32 | group;
  }

  Grouping grouping_;
  std::vector<Amount> wholes_;
  tsl::robin_map<std::uint64_t, Costs, Hash> costs_;
  std::size_t group_ = 0;
  Value value_;
};

/// A function whose self cost takes a larger share in one group, or in all groups from one on, than in the
/// others.
struct Standout {
  FunctionId function{};
  std::size_t place = 0;  ///< Of the group, in the groups' order.
  bool is_step = false;   ///< The groups after it are like it.
  double share = 0;       ///< The mean of the groups that stand out.
  double others_share = 0;
};

/// Returns the clearest such difference that is beyond noise. `is_sampled` says whether sample counts tell
/// the noise.
std::optional<Standout> find_standout(const Breakdown& breakdown, const FunctionNames& names,
                                      bool is_sampled);

}  // namespace stackpipe::top
