#pragma once

#include <cstdint>
#include <vector>

#include "core/text/numbers.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

using Amount = Int128;

/// One metric of a graph, balanced so that each function's inflow equals the outflow through its sites.
/// Direct recursion is not part of that balance.
struct Flow {
  std::vector<Amount> sites;
  std::vector<Amount> roots;  ///< For each function, the inflow that has no caller.
  /// Counts calls lowered by over 0.01% of the total, more than rounding explains.
  std::uint64_t lowered_pairs = 0;
};

/// Divides an amount in proportion to weights. The shares add up to the amount exactly. If the amount is at
/// most the sum of the weights, no share exceeds its weight.
class Shares {
 public:
  Shares(Amount amount, Amount sum_of_weights) : amount_(amount), weights_(sum_of_weights) {}

  Amount next(Amount weight) {
    if (weight == 0) return 0;
    const Amount share = (amount_ * weight + weights_ / 2) / weights_;
    amount_ -= share;
    weights_ -= weight;
    return share;
  }

 private:
  Amount amount_;
  Amount weights_;
};

/// Balances one metric, and keeps every self cost. A call outside a cycle changes only if its callee does not
/// account for its cost.
Flow balanced_flow(const Graph& graph, const Components& components, std::size_t metric,
                   Allowance& allowance);

/// Removes all flow that goes round in cycles. Each function's balance stays the same.
void cancel_cycles(const Graph& graph, Flow& flow, Allowance& allowance);

}  // namespace stackpipe::call_graph
