#pragma once

#include <cstdint>
#include <vector>

#include "core/text/numbers.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

using Amount = Int128;

/// One metric of a graph, such that as much enters each function as leaves through its sites. Direct
/// recursion is no part of that balance.
struct Flow {
  std::vector<Amount> sites;
  std::vector<Amount> roots;        ///< For each function, what enters it without a caller.
  std::uint64_t lowered_pairs = 0;  ///< Those that lost over 0.01% of the total, and so not by rounding.
};

/// Shares an amount out in proportion to weights. The shares add up to it exactly, and if it is at most the
/// sum of the weights, none exceeds its weight.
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

/// Keeps every self cost. A call outside a cycle changes only if its callee does not account for its cost.
Flow balanced_flow(const Graph& graph, const Components& components, std::size_t metric,
                   Allowance& allowance);

/// Takes away all that goes round in circles, which leaves each function's balance as it is.
void cancel_cycles(const Graph& graph, Flow& flow, Allowance& allowance);

}  // namespace stackpipe::call_graph
