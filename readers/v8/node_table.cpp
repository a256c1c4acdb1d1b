#include "readers/v8/node_table.hpp"

#include <vector>

#include "core/error.hpp"

namespace stackpipe::v8 {

bool NodeTable::list(std::int64_t id, std::optional<FrameId> frame) {
  most_nodes_.check(nodes_.size());
  Node& node = nodes_[id];
  if (std::exchange(node.is_listed, true)) return false;
  node.frame = frame;
  return true;
}

void NodeTable::set_parent(std::int64_t id, std::int64_t parent) {
  nodes_[id].parent = parent;
  most_nodes_.check(nodes_.size() - 1);
}

std::optional<NodeId> NodeTable::stack_of(std::int64_t id) {
  std::optional<NodeId> stack;
  std::vector<Node*> pending;
  for (auto found = nodes_.find(id); found != nodes_.end() && found->second.is_listed;
       found = nodes_.find(found->second.parent)) {
    Node& node = found.value();
    if (!node.is_placed) pending.push_back(&node);
    if (pending.size() > nodes_.size()) throw RunError(place_ + ": its nodes go in a cycle");
    if (!node.is_placed && node.parent != no_number) continue;
    stack = node.is_placed ? node.stack : NodeId::root;
    break;
  }
  for (; !pending.empty(); pending.pop_back()) {
    Node& node = *pending.back();
    if (stack && node.frame) stack = tree_.child(*stack, *node.frame);
    node.is_placed = true;
    node.stack = stack;
  }
  return stack;
}

}  // namespace stackpipe::v8
