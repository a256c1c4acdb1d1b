#include "writers/viewer/call_tree.hpp"

#include <numeric>

#include "writers/shared/stack_names.hpp"

namespace stackpipe::viewer {

TreeNode PageTree::node_of(ThreadId thread) {
  std::optional<TreeNode>& node = thread_nodes_[thread];
  if (node) return *node;
  const TextId name = thread_names_.intern(root_label(profile_.symbols.thread(thread), settings_.root));
  return node.emplace(name == TextId::empty
                          ? TreeNode::root
                          : tree_.child(TreeNode::root, steps_.intern({1, index_of(name), 0})));
}

PageTree::StepId PageTree::step_of(FrameId frame) {
  std::optional<StepId>& step = steps_by_frame_[frame];
  if (step) return *step;
  const FunctionId function = names_.of(frame);
  std::optional<FrameId>& kept = frames_[function];
  if (!kept || is_preferred(profile_.symbols, frame, *kept)) kept = frame;
  step = steps_.intern({0, index_of(function), settings_.has_lines ? profile_.symbols.frame(frame).line : 0});
  return *step;
}

TreeNode PageTree::node_of(const Sample& sample) {
  const TreeNode thread = node_of(sample.thread);
  if (sample.stack == StackId::empty)
    return tree_.child(thread, steps_.intern({0, index_of(names_.empty_stack()), 0}));
  TreeNode node = thread;
  for (StackId stack = sample.stack; stack != StackId::empty; stack = profile_.stacks.parent(stack)) {
    if (const Memo& memo = memos_[stack]; memo.node != TreeNode::root && memo.thread == thread) {
      node = memo.node;
      break;
    }
    pending_.push_back(stack);
  }
  for (; !pending_.empty(); pending_.pop_back()) {
    node = tree_.child(node, step_of(profile_.stacks.key(pending_.back())));
    memos_[pending_.back()] = {thread, node};
  }
  return node;
}

/// Fills in `sorted.entries`, and returns the index of each step's entry.
std::vector<std::uint32_t> PageTree::number_entries(Sorted& sorted) {
  const auto key_of = [&](std::uint32_t index) {
    const Step& step = steps_[id_at<StepId>(index)];
    return std::pair(step.is_thread, step.is_thread != 0
                                         ? FunctionName{thread_names_[id_at<TextId>(step.number)]}
                                         : names_[id_at<FunctionId>(step.number)]);
  };
  std::vector<std::uint32_t> order(steps_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key_of);
  std::vector<std::uint32_t> numbers(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Step& step = steps_[id_at<StepId>(order[i])];
    if (i == 0 || key_of(order[i - 1]) != key_of(order[i])) {
      sorted.entries.push_back({key_of(order[i]).second, step.is_thread != 0});
      if (step.is_thread == 0) sorted.entries.back().frame = frames_[id_at<FunctionId>(step.number)];
    }
    if (step.line != 0) sorted.entries.back().lines.insert(step.line);
    numbers[order[i]] = static_cast<std::uint32_t>(sorted.entries.size() - 1);
  }
  return numbers;
}

PageTree::Sorted PageTree::sorted() {
  Sorted sorted{.places = std::vector<std::uint32_t>(tree_.size())};
  const std::vector<std::uint32_t> numbers = number_entries(sorted);
  const auto entry_of = [&](TreeNode node) { return numbers[index_of(tree_.key(node))]; };
  const auto line_of = [&](TreeNode node) { return steps_[tree_.key(node)].line; };

  // The children of each node, as ranges of one list.
  std::vector<std::uint32_t> ends(tree_.size() + 2);
  for (std::size_t i = 1; i < tree_.size(); ++i) ++ends[index_of(tree_.parent(id_at<TreeNode>(i))) + 2];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<TreeNode> children(tree_.size() - 1);
  for (std::size_t i = 1; i < tree_.size(); ++i)
    children[ends[index_of(tree_.parent(id_at<TreeNode>(i))) + 1]++] = id_at<TreeNode>(i);

  for (std::vector<TreeNode> pending{TreeNode::root}; !pending.empty();) {
    const TreeNode node = pending.back();
    pending.pop_back();
    if (node != TreeNode::root) {
      sorted.depths.push_back(tree_.depth(node));
      sorted.entry_numbers.push_back(entry_of(node));
      sorted.lines.push_back(line_of(node));
      sorted.places[index_of(node)] = static_cast<std::uint32_t>(sorted.depths.size());
    }
    const std::span own(children.begin() + ends[index_of(node)], children.begin() + ends[index_of(node) + 1]);
    std::ranges::sort(own, std::greater<>(),
                      [&](TreeNode child) { return std::pair(entry_of(child), line_of(child)); });
    pending.insert(pending.end(), own.begin(), own.end());
  }
  return sorted;
}

}  // namespace stackpipe::viewer
