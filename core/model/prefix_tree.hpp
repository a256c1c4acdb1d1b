#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/limits.hpp"
#include "core/model/id_index.hpp"

namespace stackpipe {

/// Gives each distinct sequence of keys a node. Node 0 is the empty sequence, and a parent's id is below
/// its children's, so a loop over the ids walks the tree at any depth.
template <typename Node, typename Key>
class PrefixTree {
 public:
  static constexpr Node root{};

  /// The tree throws a LimitError rather than grow past `limit`.
  explicit PrefixTree(const Limit& limit = Limits::highest().stacks) : limit_(limit) {}

  [[gnu::always_inline]] Node child(Node parent, Key key) {
    // Paths are added a run of nodes at a time, so most children directly follow their parent and need no
    // place in the hash table.
    const std::size_t next = index_of(parent) + std::size_t{1};
    if (next == nodes_.size()) return append(parent, key);
    if (nodes_[next].parent == parent && nodes_[next].key == key) return id_at<Node>(next);
    return branch(parent, key);
  }

  Node extend(Node node, std::span<const Key> keys) {
    for (const Key key : keys) node = child(node, key);
    return node;
  }

  [[nodiscard]] Node parent(Node node) const { return nodes_[index_of(node)].parent; }
  [[nodiscard]] Key key(Node node) const { return nodes_[index_of(node)].key; }
  [[nodiscard]] std::uint32_t depth(Node node) const { return nodes_[index_of(node)].depth; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  void reserve(std::size_t nodes) { nodes_.reserve(nodes); }

  /// Frees the memory that only `child` needs, which rebuilds it.
  void drop_index() { branches_ = {}; }

  [[gnu::always_inline]] void prefetch(Node node) const { __builtin_prefetch(&nodes_[index_of(node)]); }

  /// Returns the ancestor of `node` at depth `kept`, or `node` itself if it is no deeper.
  [[nodiscard]] Node ancestor(Node node, std::uint32_t kept) const {
    while (depth(node) > kept) node = parent(node);
    return node;
  }

  [[nodiscard]] Node common_ancestor(Node a, Node b) const {
    // A parent's id is below its children's, so the higher of two is never an ancestor of the other.
    while (a != b) a > b ? a = parent(a) : b = parent(b);
    return a;
  }

  /// Replaces `keys` with those that lead to `node` from one of its ancestors, outermost first.
  void path(Node node, std::vector<Key>& keys, Node from = root) const {
    keys.resize(depth(node) - depth(from));
    for (std::size_t at = keys.size(); at-- > 0; node = parent(node)) keys[at] = key(node);
  }

 private:
  struct Entry {
    Node parent{};
    Key key{};
    std::uint32_t depth = 0;
  };

  [[gnu::noinline]] Node branch(Node parent, Key key) {
    for (std::size_t i = branches_.is_empty() ? 1 : size(); i < size(); ++i) {
      const std::uint32_t above = index_of(nodes_[i].parent);
      if (above + 1 != i) branches_.add(mix_ids(above, index_of(nodes_[i].key)), id_at<Node>(i));
    }
    return branches_.find_or_add(
        mix_ids(index_of(parent), index_of(key)),
        [&](Node node) { return this->parent(node) == parent && this->key(node) == key; },
        [&] { return append(parent, key); });
  }

  Node append(Node parent, Key key) {
    const std::size_t index = nodes_.size();
    limit_.check(index);
    if (index == nodes_.capacity()) [[unlikely]]
      grow();
    const std::uint32_t own_depth = depth(parent) + 1;
    // Set in place: copying a whole entry that was just put together stalls the processor.
    Entry& entry = nodes_.emplace_back();
    entry.parent = parent;
    entry.key = key;
    entry.depth = own_depth;
    return id_at<Node>(index);
  }

  /// Grows eightfold at first, as unused capacity costs no memory and each move costs a copy. Large trees
  /// only double, because `ulimit -v` counts the capacity.
  [[gnu::noinline]] void grow() {
    nodes_.reserve(std::min(limit_.most + 1, (nodes_.size() < (1U << 20) ? 8 : 2) * nodes_.size()));
  }

  Limit limit_;
  LargeVector<Entry> nodes_{Entry{}};
  IdIndex<Node> branches_;
};

}  // namespace stackpipe
