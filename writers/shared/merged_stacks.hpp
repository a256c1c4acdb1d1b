#pragma once

#include <span>
#include <vector>

#include "writers/shared/stack_names.hpp"

namespace stackpipe {

enum class PathId : std::uint32_t { root = 0 };

/// Samples added up by the texts of their stacks: the tree that folded stacks list and a flame graph draws.
class MergedStacks {
 public:
  struct Settings {
    bool reverse = false;       ///< Paths run from the leaf to the thread.
    bool keeps_frames = false;  ///< Makes `frame` work.
  };

  MergedStacks(const ProfileTables& profile, StackNames& names, Settings settings);

  /// A sample of the baseline goes to the values `before`. One whose value is 0 is left out.
  void add(const Sample& sample, Value value);

  /// Where a sample that was added ends, unless it was left out.
  PathId path_of(const Sample& sample) { return path_of(names_.root_of(sample.thread), sample.stack); }

  /// Ends the adding, and makes `children` work.
  void finish();

  [[nodiscard]] const PrefixTree<PathId, NameId>& paths() const { return paths_; }

  /// The value of the samples that end at `path`.
  [[nodiscard]] Value self(PathId path) const { return values_[value_places_[index_of(path)]]; }

  /// Whether any samples end at `path`, on either side.
  [[nodiscard]] bool has_self(PathId path) const { return value_places_[index_of(path)] != 0; }

  [[nodiscard]] Value self_before(PathId path) const {
    const std::uint32_t place = value_places_[index_of(path)];
    return place < values_before_.size() ? values_before_[place] : Value{};
  }

  /// For each path by its index, the sum of `own(path)` over it and all that extend it.
  template <typename Own>
  [[nodiscard]] LargeVector<Value> totals(Own own) const {
    LargeVector<Value> totals(paths_.size());
    for (std::size_t index = paths_.size(); index-- > 1;) {
      const auto path = id_at<PathId>(index);
      totals[index_of(paths_.parent(path))] += totals[index] += own(path);
    }
    return totals;
  }

  /// One of the frames that a path ends in, the same in every run. A thread's path has none.
  [[nodiscard]] std::optional<FrameId> frame(PathId path) {
    return frames_[path] == 0 ? std::nullopt : std::optional(id_at<FrameId>(frames_[path] - 1));
  }

  /// In no order that a result may depend on.
  [[nodiscard]] std::span<const PathId> children(PathId path) const {
    return {children_.data() + children_ends_[index_of(path)],
            children_.data() + children_ends_[index_of(path) + 1]};
  }

  /// Visits `starts` and all that extend them, depth first. `stack` is only for its memory.
  template <typename Visit>
  void walk(std::span<const PathId> starts, std::vector<PathId>& stack, Visit visit) const {
    for (stack.assign(starts.begin(), starts.end()); !stack.empty();) {
      PathId path = stack.back();
      stack.pop_back();
      // The first child mostly follows its parent in memory, so it goes first.
      for (visit(path); !children(path).empty(); visit(path)) {
        for (const PathId later : children(path).subspan(1)) stack.push_back(later);
        path = children(path).front();
      }
    }
  }

 private:
  void add_waiting();
  PathId path_of(NameId root, StackId stack) {
    return settings_.reverse ? reverse_path(root, stack) : forward_path(root, stack);
  }
  PathId forward_path(NameId root, StackId stack);
  PathId reverse_path(NameId root, StackId stack);
  PathId extend(PathId path, FrameId frame);
  [[nodiscard]] bool is_preferred(FrameId frame, FrameId other) const;

  /// A stack's path under the last root that it was seen with. Most stacks occur under one.
  struct Memo {
    NameId root = NameId::none;
    PathId path = PathId::root;
  };

  static constexpr std::size_t most_waiting = 64;

  struct Waiting {
    Value value;
    StackId stack;
    NameId root;
    bool is_before;
  };

  const ProfileTables& profile_;
  StackNames& names_;
  Settings settings_;
  PrefixTree<PathId, NameId> paths_;
  IdMap<StackId, Memo> memos_;
  std::vector<StackId> pending_;
  std::vector<Waiting> waiting_;
  IdMap<PathId, std::uint32_t> frames_;  ///< An index plus 1.

  // Few paths have a value of their own. The others share place 0, which stays 0.
  LargeVector<std::uint32_t> value_places_;
  LargeVector<Value> values_{Value{}};

  LargeVector<Value> values_before_;
  bool compares_ = profile_.has_baseline();

  LargeVector<PathId> children_;
  LargeVector<std::uint32_t> children_ends_;
};

}  // namespace stackpipe
