#pragma once

#include <stackpipe/tools.hpp>

#include "library/session.hpp"

namespace stackpipe {

/// See `Tools::run_each`. A mistake in the pipeline, or two runs that would write one file, is a UsageError
/// before any run starts. The paths in the settings may have ${input.stem}.
void run_for_each_input(const std::string& pipeline, const Session& session,
                        const std::function<void(const Tools::Outcome&)>& tell);

}  // namespace stackpipe
