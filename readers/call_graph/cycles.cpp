
#include "readers/call_graph/flow.hpp"

namespace stackpipe::call_graph {

/// Finds cycles depth first, and breaks each by subtracting its lightest call's flow from all its calls.
void cancel_cycles(const Graph& graph, Flow& flow, Allowance& allowance) {
  const std::vector<Function>& functions = graph.functions();
  std::vector<std::size_t> next_site(functions.size());
  std::vector<Index> depths(functions.size(), no_index);
  std::vector<Index> path;
  const auto is_done = [&](Index function) {
    return next_site[function] == functions[function].sites.size();
  };
  const auto site_of = [&](Index function) { return functions[function].sites[next_site[function]]; };
  const auto enter = [&](Index function) {
    depths[function] = static_cast<Index>(path.size());
    path.push_back(function);
  };
  const auto cut_path_to = [&](std::size_t depth) {
    for (; path.size() > depth; path.pop_back()) depths[path.back()] = no_index;
  };
  const auto cancel_from = [&](std::size_t first) {
    allowance.spend_in_cycle(path.size() - first);
    std::size_t lightest = first;
    for (std::size_t depth = first; depth < path.size(); ++depth) {
      if (flow.sites[site_of(path[depth])] < flow.sites[site_of(path[lightest])]) lightest = depth;
    }
    const Amount amount = flow.sites[site_of(path[lightest])];
    for (std::size_t depth = first; depth < path.size(); ++depth) flow.sites[site_of(path[depth])] -= amount;
    cut_path_to(lightest + 1);
  };
  for (Index start = 0; start < functions.size(); ++start) {
    for (enter(start); !path.empty();) {
      const Index function = path.back();
      if (is_done(function)) {
        cut_path_to(path.size() - 1);
        continue;
      }
      const Site& site = graph.sites()[site_of(function)];
      if (!site.calls_another() || flow.sites[site_of(function)] == 0 || is_done(site.callee)) {
        ++next_site[function];
      } else if (depths[site.callee] == no_index) {
        enter(site.callee);
      } else {
        cancel_from(depths[site.callee]);
      }
    }
  }
}

}  // namespace stackpipe::call_graph
