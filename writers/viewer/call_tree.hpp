#pragma once

#include <set>
#include <vector>

#include "core/model/interned.hpp"
#include "core/model/profile_tables.hpp"
#include "writers/shared/function_names.hpp"

namespace stackpipe::viewer {

enum class TreeNode : std::uint32_t { root = 0 };

/// All stacks of a page or a chart, by function, each under the name of its thread.
class PageTree {
 public:
  struct Settings {
    std::string root;  ///< The value of the option `root`.
    bool has_lines;
  };

  PageTree(const ProfileTables& profile, Settings settings)
      : profile_(profile), settings_(std::move(settings)) {}

  TreeNode node_of(const Sample& sample);

  /// A thread's name, or a function.
  struct Entry {
    FunctionName name;
    bool is_thread;
    std::optional<FrameId> frame{};  ///< One of the function's frames, which gives its module and kind.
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
  Sorted sorted();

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
  std::vector<std::uint32_t> number_entries(Sorted& sorted);

  const ProfileTables& profile_;
  Settings settings_;
  FunctionNames names_{profile_.symbols, Granularity::function};
  IdMap<FunctionId, std::optional<FrameId>> frames_;
  InternedTexts<TextId> thread_names_;
  Interned<StepId, Step> steps_{Limits::highest().names};
  IdMap<FrameId, std::optional<StepId>> steps_by_frame_;
  IdMap<ThreadId, std::optional<TreeNode>> thread_nodes_;
  IdMap<StackId, Memo> memos_;
  PrefixTree<TreeNode, StepId> tree_;
  std::vector<StackId> pending_;
};

}  // namespace stackpipe::viewer
