// Limits how much bad input a run accepts. A reader's thresholds apply to all of its inputs together.
#pragma once

#include "core/load/load.hpp"
#include "core/report/report.hpp"

namespace stackpipe {

// Each throws a RunError that shows the first lines or files that were skipped.

/// Stops reading a long file early if most of its lines are malformed.
void check_not_plainly_wrong(const Report& report, const Options& reader);

[[noreturn]] void fail_without_samples(const Report& report, const Report::Input& input);

/// Checks `max_unreadable` and `max_skipped`, once all of a reader's inputs are read.
void check_thresholds(const Report& report, std::size_t reader, const LoadPlan& plan);

}  // namespace stackpipe
