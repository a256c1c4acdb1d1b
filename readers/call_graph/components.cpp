#include "readers/call_graph/components.hpp"

#include <algorithm>

namespace stackpipe::call_graph {

/// Tarjan's algorithm, with a stack of its own.
Components::Components(const Graph& graph) : of(graph.functions().size(), no_index) {
  struct Visit {
    Index function;
    std::size_t open_before;
    Index lowest;
    std::size_t next_site = 0;
  };
  std::vector<Index> numbers(of.size(), no_index);
  std::vector<Index> open;
  std::vector<Visit> path;
  Index count = 0;
  const auto enter = [&](Index function) {
    numbers[function] = count++;
    path.push_back({function, open.size(), numbers[function]});
    open.push_back(function);
  };
  const auto leave = [&] {
    const Visit visit = path.back();
    path.pop_back();
    if (visit.lowest < numbers[visit.function]) {
      path.back().lowest = std::min(path.back().lowest, visit.lowest);
      return;
    }
    members.emplace_back(open.begin() + static_cast<std::ptrdiff_t>(visit.open_before), open.end());
    open.resize(visit.open_before);
    for (const Index member : members.back()) of[member] = static_cast<Index>(members.size() - 1);
  };
  for (Index start = 0; start < of.size(); ++start) {
    if (numbers[start] == no_index) enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      const std::vector<Index>& sites = graph.functions()[visit.function].sites;
      if (visit.next_site == sites.size()) {
        leave();
        continue;
      }
      const Site& site = graph.sites()[sites[visit.next_site++]];
      if (site.is_self() || of[site.callee] != no_index) continue;
      if (numbers[site.callee] == no_index) {
        enter(site.callee);
      } else {
        visit.lowest = std::min(visit.lowest, numbers[site.callee]);
      }
    }
  }
}

}  // namespace stackpipe::call_graph
