#pragma once

#include "core/load/collection.hpp"
#include "core/load/load.hpp"

// Inputs keep their own metrics while they are read. Those that measure the same thing become one afterwards,
// so that the result does not depend on the order of the inputs.

namespace stackpipe {

/// Says what each metric of an opened input measures, and applies the reader's options `measures` and
/// `per_count`.
void settle_measures(Contents& contents, const Options& options, const LoadPlan& plan);

/// The metric by which an input is added to others whose default metric is different. It is the one that the
/// writers show, or else the CPU time that its samples stand for.
std::size_t main_metric(const Contents& contents, const LoadPlan& plan);

/// Notes how an input is weighed, and throws a MergeError if it cannot be added to those before it.
void add_weighing(const Weighing& weighing, Collection& collection);

/// Joins the metrics that measure the same thing, and converts the stored samples.
void join_metrics(const LoadPlan& plan, Collection& collection);

}  // namespace stackpipe
