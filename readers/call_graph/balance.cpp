// Balances a graph's costs. Valgrind's already balance, but other tools round, or count recursion once.

#include <algorithm>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "readers/call_graph/flow.hpp"

namespace stackpipe::call_graph {
namespace {

class Balancer {
 public:
  Balancer(const Graph& graph, const Components& components, std::size_t metric, Allowance& allowance)
      : graph_(graph),
        components_(components),
        allowance_(allowance),
        entries_(components.members.size()),
        surplus_(graph.functions().size()),
        raised_(graph.functions().size()),
        reached_from_(graph.functions().size(), no_index),
        reached_by_(graph.functions().size(), no_index) {
    allowance.spend(graph.functions().size() + graph.sites().size());
    flow_.roots.resize(graph.functions().size());
    for (Index index = 0; index < graph.sites().size(); ++index) {
      const Site& site = graph.sites()[index];
      flow_.sites.push_back(0);
      add_to(index, graph.cost(index, metric));
      unit_ = std::gcd(unit_, graph.cost(index, metric));
      if (site.is_self()) total_ += graph.cost(index, metric);
      if (site.calls_another() && !components.is_in_cycle(site))
        entries_[components.of[site.callee]].push_back(index);
    }
  }

  Flow finish() {
    for (std::size_t component = 0; component < entries_.size(); ++component) {
      const std::vector<Index>& members = components_.members[component];
      Amount surplus = 0;
      for (const Index function : members) surplus += surplus_[function];
      if (surplus > 0) lower(entries_[component], surplus);
      if (surplus < 0 && -surplus <= rounding_error(component)) {
        raise(entries_[component], -surplus);
      } else if (surplus < 0) {
        add_roots(members, -surplus);
      }
      for (const Index function : members) pass_on_surplus(function);
    }
    return std::move(flow_);
  }

 private:
  void add_to(Index index, Amount amount) {
    const Site& site = graph_.sites()[index];
    flow_.sites[index] += amount;
    surplus_[site.function] -= amount;
    if (!site.is_self()) surplus_[site.callee] += amount;
  }

  void lower(const std::vector<Index>& entries, Amount surplus) {
    Amount entering = 0;
    for (const Index site : entries) entering += flow_.sites[site];
    Shares shares(surplus, entering);
    for (const Index site : entries) {
      const Amount cut = shares.next(flow_.sites[site]);
      if (cut > 1 + total_ / 10'000) ++flow_.lowered_pairs;
      add_to(site, -cut);
    }
  }

  /// Returns the largest deficit that rounding can explain in a component: one unit for each call and line,
  /// plus what its own calls were already raised by.
  [[nodiscard]] Amount rounding_error(std::size_t component) const {
    if (!graph_.has_rounded_costs || entries_[component].empty()) return 0;
    Amount figures = 0;
    Amount raised = 0;
    for (const Index site : entries_[component])
      figures += std::max<std::uint64_t>(graph_.sites()[site].calls, 1);
    for (const Index function : components_.members[component]) {
      raised += raised_[function];
      for (const Index site : graph_.functions()[function].sites)
        figures += std::max<std::uint64_t>(graph_.sites()[site].calls, 1);
    }
    return figures * unit_ + raised;
  }

  void raise(const std::vector<Index>& entries, Amount lack) {
    Amount weights = 0;
    for (const Index site : entries) weights += flow_.sites[site] + 1;
    Shares shares(lack, weights);
    for (const Index site : entries) {
      const Amount share = shares.next(flow_.sites[site] + 1);
      raised_[graph_.sites()[site].function] += share;
      add_to(site, share);
    }
  }

  /// Makes roots of the cost that no caller accounts for. The roots are the functions known to be called from
  /// outside, or else the functions with a deficit.
  void add_roots(const std::vector<Index>& members, Amount lack) {
    const bool has_outside_calls = std::ranges::any_of(
        members, [&](Index function) { return graph_.functions()[function].outside_calls > 0; });
    const auto weight_of = [&](Index index) -> Amount {
      const Function& function = graph_.functions()[index];
      if (!has_outside_calls) return std::max<Amount>(0, -surplus_[index]);
      return function.outside_calls > 0 ? std::max<Amount>(1, function.stated_total) : 0;
    };
    Amount weights = 0;
    for (const Index function : members) weights += weight_of(function);
    Shares shares(lack, weights);
    for (const Index function : members) {
      flow_.roots[function] = shares.next(weight_of(function));
      surplus_[function] += flow_.roots[function];
    }
  }

  /// If a tool counts recursion once, the calls of a cycle carried more than they state. This sends the
  /// surplus of `start` to the functions with a deficit, along the heaviest calls.
  void pass_on_surplus(Index start) {
    using Step = std::tuple<Amount, Index>;  // The lightest call on the way, and the last site.
    std::priority_queue<Step> steps;
    const auto leave = [&](Index function, Amount lightest) {
      reached_from_[function] = start;
      constexpr std::uint64_t steps_in_queue = 4;
      allowance_.spend_in_cycle(steps_in_queue * graph_.functions()[function].sites.size());
      for (const Index site : graph_.functions()[function].sites) {
        if (components_.is_in_cycle(graph_.sites()[site]))
          steps.emplace(std::min(lightest, flow_.sites[site]), site);
      }
    };
    if (surplus_[start] > 0) leave(start, most_cost);
    while (surplus_[start] > 0 && !steps.empty()) {
      const auto [lightest, site] = steps.top();
      steps.pop();
      const Index function = graph_.sites()[site].callee;
      if (reached_from_[function] == start) continue;
      reached_by_[function] = site;
      const Amount moved = std::min(surplus_[start], -surplus_[function]);
      for (Index at = function; moved > 0 && at != start; at = graph_.sites()[reached_by_[at]].function) {
        allowance_.spend_in_cycle(1);
        add_to(reached_by_[at], moved);
      }
      leave(function, lightest);
    }
  }

  const Graph& graph_;
  const Components& components_;
  Allowance& allowance_;
  Flow flow_;
  Amount total_ = 0;
  std::uint64_t unit_ = 0;                   ///< The greatest common divisor of all costs.
  std::vector<std::vector<Index>> entries_;  ///< For each component, the sites that call into it.
  std::vector<Amount> surplus_;              ///< For each function, the inflow minus the outflow.
  std::vector<Amount> raised_;               ///< For each function, the cost added to its calls.
  std::vector<Index> reached_from_;
  std::vector<Index> reached_by_;
};

}  // namespace

Flow balanced_flow(const Graph& graph, const Components& components, std::size_t metric,
                   Allowance& allowance) {
  return Balancer(graph, components, metric, allowance).finish();
}

}  // namespace stackpipe::call_graph
