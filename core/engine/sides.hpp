// What must hold for a profile and its baseline to compare.
#pragma once

#include "core/engine/plan.hpp"

namespace stackpipe {

/// Throws a PlacedError at the first writer that needs a baseline.
void refuse_without_baseline(const Pipeline& pipeline);

/// For inputs that are runs. Twice on one side, a file would be one run of twice the cost.
void check_runs_differ(const Plan& plan, Notes& notes);

/// For an input that is a run: refuses a partial result that has merged several.
void require_separate_runs(const std::string& name, const Contents& contents);

/// An input with its own baseline can be added only to others that have theirs.
void check_own_baseline(const std::string& name, bool has_own, const Plan& plan, const Profile& profile);

void check_same_period(const Source& baseline, const Source& profile, Notes& notes);

}  // namespace stackpipe
