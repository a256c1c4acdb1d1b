#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

Components::Components(const Graph& graph) : of(graph.functions().size()) {
  if (of.empty()) return;
  boost::adjacency_list<> calls(of.size());
  for (Index caller = 0; caller < of.size(); ++caller) {
    for (const Index site : graph.functions()[caller].sites) {
      if (graph.sites()[site].calls_another()) boost::add_edge(caller, graph.sites()[site].callee, calls);
    }
  }
  std::vector<Index> discovered(of.size());
  members.resize(boost::strong_components(calls, of.data(), boost::discover_time_map(discovered.data())));
  for (Index function = 0; function < of.size(); ++function) members[of[function]].push_back(function);
  // A cycle's functions are listed in the order in which calls reach them.
  for (std::vector<Index>& cycle : members)
    std::ranges::sort(cycle, {}, [&](Index function) { return discovered[function]; });
}

}  // namespace stackpipe::call_graph
