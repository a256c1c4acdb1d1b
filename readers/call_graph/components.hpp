#pragma once

#include <vector>

#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

/// The strongly connected components of a graph: each is one function, or all those of a cycle.
struct Components {
  explicit Components(const Graph& graph);

  /// Whether a site calls another function of its own cycle.
  [[nodiscard]] bool is_in_cycle(const Site& site) const {
    return site.calls_another() && of[site.callee] == of[site.function];
  }

  std::vector<std::vector<Index>> members;  ///< Callees come before their callers.
  std::vector<Index> of;                    ///< For each function, its place in `members`.
};

}  // namespace stackpipe::call_graph
