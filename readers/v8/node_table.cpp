#include "readers/v8/node_table.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/error.hpp"

namespace stackpipe::v8 {

NodeTable::Node* NodeTable::find(std::int64_t id) {
  if (is_within_table(id) && by_small_id_[id].is_known) return &by_small_id_[id];
  const auto found = by_other_id_.find(id);
  return found != by_other_id_.end() ? &found.value() : nullptr;
}

NodeTable::Node& NodeTable::find_or_add(std::int64_t id) {
  if (Node* const known = find(id)) return *known;
  most_nodes_.check(count_++);
  const bool is_small = id >= 0 && static_cast<std::uint64_t>(id) < 4 * count_ + 16;
  if (is_small && !is_within_table(id)) by_small_id_.resize(id + id / 8 + 1, Node{});
  Node& node = is_within_table(id) ? by_small_id_[id] : by_other_id_[id];
  node.is_known = true;
  return node;
}

bool NodeTable::list(std::int64_t id, std::optional<FrameId> frame) {
  Node& node = find_or_add(id);
  if (std::exchange(node.is_listed, true)) return false;
  node.frame = frame;
  return true;
}

void NodeTable::set_parent(std::int64_t id, std::int64_t parent) { find_or_add(id).parent = parent; }

std::optional<NodeId> NodeTable::stack_of(std::int64_t id) {
  std::optional<NodeId> stack;
  for (Node* node = find(id); node != nullptr && node->is_listed; node = find(node->parent)) {
    if (!node->is_placed) pending_.push_back(node);
    if (pending_.size() > count_) throw RunError(place_ + ": its nodes go in a cycle");
    if (!node->is_placed && node->parent != no_number) continue;
    stack = node->is_placed ? node->stack : NodeId::root;
    break;
  }
  for (; !pending_.empty(); pending_.pop_back()) {
    Node& node = *pending_.back();
    if (stack && node.frame) stack = tree_.child(*stack, *node.frame);
    node.is_placed = true;
    node.stack = stack;
  }
  return stack;
}

void NodeTable::add_ticks(std::int64_t id, LineTicks ticks) {
  Node& node = find_or_add(id);
  if (node.lines == 0) {
    lines_.emplace_back();
    node.lines = static_cast<std::uint32_t>(lines_.size());
  }
  std::vector<Lines::Run>& runs = lines_[node.lines - 1].runs;
  runs.push_back({(runs.empty() ? 0 : runs.back().end) + ticks.ticks, ticks.line});
}

std::uint32_t NodeTable::Lines::next_line() {
  const std::uint64_t ticks = runs.back().end;
  if (stride == 0) {
    stride = static_cast<std::uint64_t>(static_cast<double>(ticks) / std::numbers::phi) + 1;
    while (std::gcd(stride, ticks) != 1) ++stride;
  }
  position = (position + stride) % ticks;
  return std::ranges::upper_bound(runs, position, {}, &Run::end)->line;
}

std::optional<NodeId> NodeTable::stack_of_sample(std::int64_t id, std::uint32_t line) {
  const std::optional<NodeId> stack = stack_of(id);
  if (!stack || (line == 0 && lines_.empty())) return stack;
  const Node& node = *find(id);
  if (line == 0 && node.lines != 0) line = lines_[node.lines - 1].next_line();
  if (line == 0 || !node.frame) return stack;
  const auto [entry, is_new] = stacks_at_lines_.try_emplace(std::uint64_t{index_of(*stack)} << 32 | line);
  if (is_new) entry.value() = tree_.child(tree_.parent(*stack), frames_.at_line(*node.frame, line));
  return entry->second;
}

}  // namespace stackpipe::v8
