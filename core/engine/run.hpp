#pragma once

#include "core/config/pipeline.hpp"
#include "core/engine/settings.hpp"
#include "core/report/report.hpp"

namespace stackpipe {

/// Runs a pipeline. Throws a UsageError or a RunError if it cannot, and then no output file has changed.
Report run_pipeline(const Pipeline& pipeline, const RunSettings& settings, const Registry& registry);

}  // namespace stackpipe
