// Iterative proportional fitting. The costs start as the counts, and are scaled in turn to what each caller
// spent in its callees and to what each callee took. A cycle counts as one function.

#include <algorithm>
#include <cmath>

#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {
namespace {

constexpr int fitting_rounds = 200;

struct Estimate {
  Index caller;  ///< `caller` and `callee` are components.
  Index callee;
  Index site;
  double cost;
};

/// A target of 0 is no constraint: the profiler's own entry states no total.
void scale_to(const std::vector<double>& targets, Index Estimate::*end, std::vector<Estimate>& estimates) {
  std::vector<double> sums(targets.size());
  for (const Estimate& each : estimates) sums[each.*end] += each.cost;
  for (Estimate& each : estimates) {
    if (targets[each.*end] > 0 && each.cost > 0) each.cost = each.cost / sums[each.*end] * targets[each.*end];
  }
}

/// Gives each call within a cycle a share of its callee's total, in proportion to the call count.
void add_calls_in_cycles(const Graph& graph, const Components& components, std::vector<Estimate>& estimates) {
  std::vector<double> calls(graph.functions().size());
  for (const Site& site : graph.sites()) {
    if (site.calls_another()) calls[site.callee] += static_cast<double>(site.calls);
  }
  for (Index index = 0; index < graph.sites().size(); ++index) {
    const Site& site = graph.sites()[index];
    if (!components.is_in_cycle(site) || site.calls == 0) continue;
    const auto total = static_cast<double>(graph.functions()[site.callee].stated_total);
    const Index cycle = components.of[site.callee];
    estimates.push_back({cycle, cycle, index, total * static_cast<double>(site.calls) / calls[site.callee]});
  }
}

}  // namespace

bool estimate_call_costs(Graph& graph, Allowance& allowance) {
  const Components components(graph);
  const std::vector<Function>& functions = graph.functions();
  std::vector<double> totals(components.members.size());
  for (Index function = 0; function < functions.size(); ++function) {
    double& total = totals[components.of[function]];
    total = std::max(total, static_cast<double>(functions[function].stated_total));
  }
  std::vector<double> in_callees = totals;
  std::vector<Estimate> estimates;
  for (Index index = 0; index < graph.sites().size(); ++index) {
    const Site& site = graph.sites()[index];
    const Index caller = components.of[site.function];
    if (site.is_self()) {
      in_callees[caller] -= static_cast<double>(graph.cost(index, 0));
    } else if (caller != components.of[site.callee] && totals[components.of[site.callee]] > 0) {
      estimates.push_back({caller, components.of[site.callee], index, static_cast<double>(site.calls)});
    }
  }
  for (int round = 0; round < fitting_rounds; ++round) {
    allowance.spend(estimates.size() / 8);
    scale_to(in_callees, &Estimate::caller, estimates);
    scale_to(totals, &Estimate::callee, estimates);
  }
  add_calls_in_cycles(graph, components, estimates);
  return std::ranges::all_of(estimates, [&](const Estimate& each) {
    const Site site = graph.sites()[each.site];
    const auto cost = static_cast<std::uint64_t>(std::round(each.cost));
    return graph.add(site.function, 0, site.callee, 0, {&cost, 1});
  });
}

}  // namespace stackpipe::call_graph
