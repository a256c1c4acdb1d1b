// How much bad input a run takes. A reader's thresholds hold for all of its inputs together.
#pragma once

#include "core/load/load_plan.hpp"
#include "core/report/report.hpp"

namespace stackpipe {

// Each throws a RunError that shows the first of what was passed over.

/// A long file that is plainly wrong is not read to its end.
void check_not_plainly_wrong(const Report& report, const Options& reader);

[[noreturn]] void fail_without_samples(const Report& report, const Report::Input& input);

/// Once all of a reader's inputs are read.
void check_thresholds(const Report& report, std::size_t reader, const LoadPlan& plan);

}  // namespace stackpipe
