#pragma once

#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

/// For a graph of one metric that has each function's `stated_total`, and calls with counts and no costs. It
/// gives them costs that fit those totals. False if they would add up to more than `most_cost`.
[[nodiscard]] bool estimate_call_costs(Graph& graph, Allowance& allowance);

}  // namespace stackpipe::call_graph
