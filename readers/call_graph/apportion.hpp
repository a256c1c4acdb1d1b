#pragma once

#include <memory>
#include <span>

#include "core/component/reader.hpp"
#include "core/model/metric.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

/// Adds stacks that have each self cost and call count of the graph, and the cost of each call outside a
/// cycle. `costs` are the graph's metrics. All graphs of an input must share `tree`.
void apportion(const Graph& graph, std::span<const Metric> costs, ThreadId thread,
               const std::shared_ptr<CallTree>& tree, Allowance& allowance, Batch& out);

/// For an input whose graphs have `costs` as their metrics. The first is the default, and `calls` follows
/// them.
Contents contents_of(const std::string& format, const std::string& input, const std::vector<Metric>& costs);

}  // namespace stackpipe::call_graph
