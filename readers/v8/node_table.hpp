#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/component/batch.hpp"
#include "core/limits.hpp"
#include "core/text/hash.hpp"
#include "readers/v8/call_frame.hpp"

namespace stackpipe::v8 {

/// The nodes of one profile's call tree, which may be listed in any order.
class NodeTable {
 public:
  /// `place` is the prefix of the error message for a cycle, and must be safe to print.
  NodeTable(CallTree& tree, CallFrames& frames, const Limit& most_nodes, std::string place)
      : tree_(tree), frames_(frames), most_nodes_(most_nodes), place_(std::move(place)) {}

  /// Adds a node, or returns false if its id is listed already. A node without a frame is left out of stacks.
  bool list(std::int64_t id, std::optional<FrameId> frame);
  void set_parent(std::int64_t id, std::int64_t parent);

  void add_ticks(std::int64_t id, LineTicks ticks);

  /// Returns the stack of the node's next sample, with the leaf at `line`. If `line` is 0, the node's samples
  /// are spread over its lines according to its ticks. Returns nothing if the node or one of its callers is
  /// not listed. Call it only after all nodes are added.
  std::optional<NodeId> stack_of_sample(std::int64_t id, std::uint32_t line = 0);

  /// Prefetches a node for a later `stack_of_sample`.
  [[gnu::always_inline]] void prefetch(std::int64_t id) const {
    if (is_within_table(id)) __builtin_prefetch(&by_small_id_[id]);
  }

  /// Whether a stack is V8's `(idle)`, in which the thread waits for work.
  [[nodiscard]] bool is_idle(NodeId stack) const {
    return stack != NodeId::root && frames_.is_idle(tree_.key(stack));
  }

  [[nodiscard]] bool is_empty() const { return count_ == 0; }

 private:
  struct Node {
    std::int64_t parent = no_number;
    std::optional<FrameId> frame{};
    std::optional<NodeId> stack{};  ///< Set once placed, unless the node or a caller is not listed.
    std::uint32_t lines = 0;        ///< The index in `lines_` plus 1, or 0 if the node has no ticks.
    bool is_known = false;          ///< True if the node is listed, or another names it as a child.
    bool is_listed = false;
    bool is_placed = false;
  };

  /// A node's ticks, laid out in a ring. Each sample advances by `stride` ticks, so every line gets its share
  /// of the samples, spread evenly over time.
  struct Lines {
    struct Run {
      std::uint64_t end;
      std::uint32_t line;
    };
    std::vector<Run> runs;
    std::uint64_t position = 0;
    std::uint64_t stride = 0;

    std::uint32_t next_line();
  };

  std::optional<NodeId> stack_of(std::int64_t id);
  [[nodiscard]] bool is_within_table(std::int64_t id) const {
    return static_cast<std::uint64_t>(id) < by_small_id_.size();
  }
  Node* find(std::int64_t id);
  Node& find_or_add(std::int64_t id);

  CallTree& tree_;
  CallFrames& frames_;
  Limit most_nodes_;
  std::string place_;
  // V8 numbers its nodes from 1 up. An id that is far above the number of nodes so far goes to the map.
  LargeVector<Node> by_small_id_;
  tsl::robin_map<std::int64_t, Node, Hash> by_other_id_;
  std::size_t count_ = 0;
  std::vector<Node*> pending_;
  std::vector<Lines> lines_;
  tsl::robin_map<std::uint64_t, NodeId, Hash> stacks_at_lines_;  ///< By stack and line.
};

}  // namespace stackpipe::v8
