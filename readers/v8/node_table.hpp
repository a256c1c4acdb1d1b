#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "core/component/batch.hpp"
#include "core/limits.hpp"
#include "core/text/hash.hpp"
#include "readers/v8/call_frame.hpp"

namespace stackpipe::v8 {

/// The nodes of one profile's call tree, which may be listed in any order.
class NodeTable {
 public:
  /// `place` starts the error for a cycle, and must be safe to print.
  NodeTable(CallTree& tree, const Limit& most_nodes, std::string place)
      : tree_(tree), most_nodes_(most_nodes), place_(std::move(place)) {}

  /// False if the id is listed already. A node without a frame adds nothing to its stacks.
  bool list(std::int64_t id, std::optional<FrameId> frame);
  void set_parent(std::int64_t id, std::int64_t parent);

  /// For when all nodes are in. Nothing if the node or one of its callers is not listed.
  std::optional<NodeId> stack_of(std::int64_t id);

  [[nodiscard]] bool is_empty() const { return nodes_.empty(); }

 private:
  struct Node {
    bool is_listed = false;
    std::optional<FrameId> frame{};
    std::int64_t parent = no_number;
    bool is_placed = false;
    std::optional<NodeId> stack{};  ///< Once it is placed, unless it or a caller is not listed.
  };

  CallTree& tree_;
  Limit most_nodes_;
  std::string place_;
  tsl::robin_map<std::int64_t, Node, Hash, std::equal_to<>, TableAllocator<std::pair<std::int64_t, Node>>>
      nodes_;
};

}  // namespace stackpipe::v8
