// What must hold for a profile and its baseline to compare.
#pragma once

#include "library/plan/plan.hpp"

namespace stackpipe {

/// Throws a PlacedError at the first writer that needs a baseline.
void refuse_without_baseline(const Pipeline& pipeline);

/// More inputs on one side are pooled into this many runs, so that a fleet compares in bounded memory.
inline constexpr std::size_t most_runs = 100;

void number_runs(const Pipeline& pipeline, std::vector<PlannedInput>& inputs);

/// Refuses a profile and a baseline that share some of their files, and warns if they share all.
void check_sides_differ(const Plan& plan, Notes& notes);

}  // namespace stackpipe
