#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/component/batch.hpp"
#include "readers/call_graph/flow.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

/// Turns the stacks of one graph into samples, and assigns every call of the graph to one of the stacks.
class StackSink {
 public:
  /// All graphs of an input must share `tree`.
  StackSink(const Graph& graph, ThreadId thread, std::shared_ptr<CallTree> tree, Allowance& allowance,
            Batch& out);

  /// Returns the stack `callers` with a site's frame appended.
  NodeId extend(NodeId callers, Index site) { return child(callers, graph_.sites()[site].frame); }

  void add_cost(NodeId stack, std::size_t metric, Amount amount);

  /// Assigns the fraction `part` / `whole` of a site's remaining calls to `stack`, which ends in that site.
  void add_calls(NodeId stack, Index site, Amount part, Amount whole);

  /// Records a stack that calls `function`. The first such stack gets the calls left over in `finish`.
  void note_callers(Index function, NodeId callers);

  /// Assigns the calls that no cost has passed through.
  void finish();

 private:
  NodeId child(NodeId parent, FrameId frame);
  void add_calls_of(Index function, NodeId callers, Amount calls);

  const Graph& graph_;
  Record record_;
  std::shared_ptr<CallTree> tree_;
  Allowance& allowance_;
  Batch& out_;
  std::vector<Value> values_;
  std::vector<Amount> calls_left_;
  std::vector<std::optional<NodeId>> callers_;
  std::vector<Index> placed_;  ///< The functions that have an entry in `callers_`, in order of arrival.
};

}  // namespace stackpipe::call_graph
