#pragma once

#include <optional>
#include <vector>

#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// Memoizes a result for each distinct stack, computed from its caller's result and its last frame.
template <typename Result>
class StackMap {
 public:
  StackMap(const ProfileTables& profile, Result for_empty_stack) : profile_(profile) {
    results_[StackId::empty] = for_empty_stack;
  }

  /// `step(result for the caller, stack)` gives the result for a stack that has not been seen.
  template <typename Step>
  Result get(StackId stack, Step step) {
    for (; !results_[stack]; stack = profile_.stacks.parent(stack)) pending_.push_back(stack);
    Result result = *results_[stack];
    for (; !pending_.empty(); pending_.pop_back()) {
      result = step(result, pending_.back());
      results_[pending_.back()] = result;
    }
    return result;
  }

  /// Returns the result for a stack that `get` has already visited.
  Result known(StackId stack) { return results_[stack].value(); }

 private:
  const ProfileTables& profile_;
  IdMap<StackId, std::optional<Result>> results_;
  std::vector<StackId> pending_;
};

}  // namespace stackpipe
