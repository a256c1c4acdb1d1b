#pragma once

#include "library/plan/plan.hpp"

namespace stackpipe {

/// Throws if the plan's filters or writers would give a wrong result for an input, such as a timeline filter
/// for merged stacks. Adds notes on results that would be right but incomplete.
void check_fitness(const std::string& name, const Contents& contents, const Plan& plan, Notes& notes);

}  // namespace stackpipe
