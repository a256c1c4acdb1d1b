// What must hold for a profile and its baseline to compare.
#pragma once

#include "core/engine/plan.hpp"

namespace stackpipe {

/// Throws a PlacedError at the first writer that needs a baseline.
void refuse_without_baseline(const Pipeline& pipeline);

/// More inputs on one side are pooled into this many runs, so that a fleet compares in bounded memory.
inline constexpr std::size_t most_runs = 100;

void number_runs(const Pipeline& pipeline, std::vector<PlannedInput>& inputs);

/// Refuses sides that share only some of their files.
void check_sides_differ(const Plan& plan, Notes& notes);

/// An input with its own baseline can be added only to others that have theirs.
void check_own_baseline(const std::string& name, bool has_own, const Plan& plan, const Profile& profile);

}  // namespace stackpipe
