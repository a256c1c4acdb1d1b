#pragma once

#include <memory>
#include <span>

#include "core/component/reader.hpp"
#include "core/model/metric.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

/// Adds estimated stacks that preserve each self cost and call count of the graph, and the cost of each call
/// outside a cycle. `costs` are the graph's metrics. All graphs of an input must share `tree`.
void apportion(const Graph& graph, std::span<const Metric> costs, ThreadId thread,
               const std::shared_ptr<CallTree>& tree, Allowance& allowance, Batch& out);

/// Describes an input whose graphs have the metrics `costs`. The first is the default; `calls` comes last.
Contents contents_of(const std::string& format, const std::string& input, const std::vector<Metric>& costs);

}  // namespace stackpipe::call_graph
