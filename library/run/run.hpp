#pragma once

#include "library/plan/plan.hpp"

namespace stackpipe {

/// Runs a pipeline: loads its inputs, filters them and writes. Throws a UsageError or a RunError if it
/// cannot, and then no output file has changed.
Report run_pipeline(const Pipeline& pipeline, const RunSettings& settings, const Registry& registry);

/// Opens each writer's output, and then the report's if there is one.
std::deque<Output> open_outputs(const Plan& plan);

/// Filters and writes a loaded profile, and then makes all output files appear together.
Report write_and_publish(const Plan& plan, Collection& collection, std::shared_ptr<SampleStore> samples,
                         const Notes& notes, std::deque<Output>& outputs);

}  // namespace stackpipe
