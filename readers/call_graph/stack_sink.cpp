#include "readers/call_graph/stack_sink.hpp"

#include <utility>

namespace stackpipe::call_graph {

StackSink::StackSink(const Graph& graph, ThreadId thread, std::shared_ptr<CallTree> tree,
                     Allowance& allowance, Batch& out)
    : graph_(graph),
      record_{.thread = thread},
      tree_(std::move(tree)),
      allowance_(allowance),
      out_(out),
      values_(graph.sample_values.empty() ? graph.metric_count() + 2 : graph.sample_values.size()),
      callers_(graph.functions().size()) {
  values_[0] = Value::whole(1);
  for (const Site& site : graph.sites()) calls_left_.push_back(site.calls);
}

NodeId StackSink::child(NodeId parent, FrameId frame) {
  allowance_.spend(1);
  allowance_.limits().depth.check(tree_->depth(parent) + std::uint64_t{1});
  return tree_->child(parent, frame);
}

void StackSink::add_cost(NodeId stack, std::size_t metric, Amount amount) {
  allowance_.spend(values_.size() / 8);
  const Value value = Value::whole(static_cast<std::uint64_t>(amount));
  if (!graph_.sample_values.empty()) {
    for (std::size_t i = 0; i < values_.size(); ++i)
      values_[i] = value.times(Int128{graph_.sample_values[i]} * billion);
    return out_.add(record_, tree_, stack, values_);
  }
  values_[metric + 1] = value;
  out_.add(record_, tree_, stack, values_);
  values_[metric + 1] = {};
}

void StackSink::add_calls_of(Index function, NodeId callers, Amount calls) {
  if (calls > 0) add_cost(child(callers, graph_.any_frame(function)), graph_.metric_count(), calls);
}

void StackSink::add_calls(NodeId stack, Index site, Amount part, Amount whole) {
  const Amount calls = Shares(calls_left_[site], whole).next(part);
  calls_left_[site] -= calls;
  add_calls_of(graph_.sites()[site].callee, stack, calls);
}

void StackSink::note_callers(Index function, NodeId callers) {
  if (callers_[function]) return;
  callers_[function] = callers;
  placed_.push_back(function);
}

void StackSink::finish() {
  const std::vector<Function>& functions = graph_.functions();
  std::vector<bool> is_called(functions.size());
  for (const Site& site : graph_.sites()) {
    if (site.calls_another()) is_called[site.callee] = true;
  }
  for (Index function = 0; function < functions.size(); ++function) {
    add_calls_of(function, NodeId::root, functions[function].outside_calls);
    if (!is_called[function]) note_callers(function, NodeId::root);
  }
  std::size_t done = 0;
  for (Index start = 0; start < functions.size(); ++start) {
    // A function that is still unplaced here is in a cycle that has neither a cost nor a caller.
    if (done == placed_.size()) note_callers(start, NodeId::root);
    for (; done < placed_.size(); ++done) {
      const NodeId callers = callers_[placed_[done]].value_or(NodeId::root);
      for (const Index index : functions[placed_[done]].sites) {
        const Site& site = graph_.sites()[index];
        if (site.is_self() || (calls_left_[index] == 0 && callers_[site.callee])) continue;
        const NodeId stack = extend(callers, index);
        note_callers(site.callee, stack);
        add_calls(stack, index, 1, 1);
      }
    }
  }
}

}  // namespace stackpipe::call_graph
