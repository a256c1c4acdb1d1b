#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/component/batch.hpp"
#include "core/component/reader.hpp"
#include "readers/call_graph/flow.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

/// Makes samples of the stacks of one graph, and gives every call of the graph to one of them.
class StackSink {
 public:
  /// All graphs of an input must share `tree`.
  StackSink(const Graph& graph, ThreadId thread, std::shared_ptr<CallTree> tree, Allowance& allowance,
            Batch& out);

  /// `callers` with the frame of a site.
  NodeId extend(NodeId callers, Index site);

  void add_cost(NodeId stack, std::size_t metric, Amount amount);

  /// Counts the share `part` of `whole` of a site's remaining calls. `stack` ends in that site.
  void add_calls(NodeId stack, Index site, Amount part, Amount whole);

  /// Notes where a function was called. The first such place gets the calls that `finish` finds left over.
  void note_callers(Index function, NodeId callers);

  /// Counts the calls that no cost has gone through.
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
  std::vector<Index> placed_;  ///< The functions that have `callers_`, in the order in which they got them.
};

}  // namespace stackpipe::call_graph
