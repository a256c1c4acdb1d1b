#pragma once

#include <set>
#include <vector>

#include "core/model/interned.hpp"
#include "core/model/profile_tables.hpp"
#include "writers/shared/function_names.hpp"

namespace stackpipe::html {

enum class TreeNode : std::uint32_t { root = 0 };

/// All stacks of a page, by function and line, each under the name of its thread.
class PageTree {
 public:
  /// `root` is the value of the option `root`. A comparison ignores lines, as they move between versions.
  PageTree(const ProfileTables& profile, FunctionNames& names, std::string root)
      : profile_(profile), names_(names), root_(std::move(root)) {}

  TreeNode node_of(const Sample& sample);

  /// A thread's name, or a function.
  struct Entry {
    FunctionName name;
    std::optional<FunctionId> function{};
    std::set<std::uint32_t> lines{};
  };

  /// The tree in an order that does not depend on how the work was split between threads.
  struct Sorted {
    std::vector<Entry> entries;
    std::vector<std::uint32_t> places;  ///< For each node, its place in preorder.
    // These have an item for each node except the root, in preorder.
    std::vector<std::uint32_t> depths;
    std::vector<std::uint32_t> entry_numbers;
    std::vector<std::uint32_t> lines;
  };
  [[nodiscard]] Sorted sorted() const;

 private:
  enum class StepId : std::uint32_t {};

  struct Step {
    std::uint32_t is_thread;
    std::uint32_t number;  ///< The id of a function, or of a thread's name.
    std::uint32_t line;

    friend bool operator==(const Step&, const Step&) = default;
  };

  /// Caches a stack's node under the last thread that it was seen with. Most stacks occur in only one thread.
  struct Memo {
    TreeNode thread = TreeNode::root;
    TreeNode node = TreeNode::root;
  };

  TreeNode node_of(ThreadId thread);
  StepId step_of(FrameId frame);
  std::vector<std::uint32_t> number_entries(Sorted& sorted) const;

  const ProfileTables& profile_;
  FunctionNames& names_;
  std::string root_;
  bool has_lines_ = !profile_.has_baseline();
  InternedTexts<TextId> thread_names_;
  Interned<StepId, Step> steps_{Limits::highest().names};
  IdMap<FrameId, std::optional<StepId>> steps_by_frame_;
  IdMap<ThreadId, std::optional<TreeNode>> thread_nodes_;
  IdMap<StackId, Memo> memos_;
  PrefixTree<TreeNode, StepId> tree_;
  std::vector<StackId> pending_;
};

}  // namespace stackpipe::html
