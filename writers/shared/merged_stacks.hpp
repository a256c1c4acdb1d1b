#pragma once

#include <array>
#include <map>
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
    bool keeps_frames = false;  ///< Required by `frame` and `function_at`.
  };

  MergedStacks(const ProfileTables& profile, StackNames& names, Settings settings);

  /// A baseline sample is added to `self_before`. A sample whose value is 0 is ignored.
  void add(const Sample& sample, Value value);

  /// The path at which a sample ends. The sample must have been added with a value other than 0.
  PathId path_of(const Sample& sample) { return path_of(names_.root_of(sample.thread), sample.stack); }

  /// Call this after the last `add`, and before `children`.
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

  /// The self values of all paths that have any, for the profile and for the baseline.
  [[nodiscard]] std::array<std::span<const Value>, 2> self_values() const {
    return {values_, values_before_};
  }

  /// Returns, indexed by path, the sum of `own` over the path and its descendants.
  template <typename Own>
  [[nodiscard]] LargeVector<Value> totals(Own own) const {
    LargeVector<Value> totals(paths_.size());
    for (std::size_t index = paths_.size(); index-- > 1;) {
      const auto path = id_at<PathId>(index);
      totals[index_of(paths_.parent(path))] += totals[index] += own(path);
    }
    return totals;
  }

  /// One of the frames that a path ends in, chosen deterministically. A thread's path has none.
  [[nodiscard]] std::optional<FrameId> frame(PathId path) {
    return frames_[path] == 0 ? std::nullopt : std::optional(id_at<FrameId>(frames_[path] - 1));
  }

  /// The name that a path ends in, or `none` if it is a thread's, whose name may also be that of a function.
  [[nodiscard]] NameId function_at(PathId path) {
    const NameId name = paths_.key(path);
    return is_root_[name] != 0 && !frame(path) ? NameId::none : name;
  }

  /// Starts to load what `children` and `has_self` need.
  [[gnu::always_inline]] void prefetch(PathId path) const {
    paths_.prefetch(path);
    __builtin_prefetch(&children_ends_[index_of(path)]);
    __builtin_prefetch(&value_places_[index_of(path)]);
  }

  /// The order is unspecified, so no result may depend on it.
  [[nodiscard]] std::span<const PathId> children(PathId path) const {
    return {children_.data() + children_ends_[index_of(path)],
            children_.data() + children_ends_[index_of(path) + 1]};
  }

  /// Visits `starts` and their descendants, depth first. `stack` is a scratch buffer.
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

  /// Caches a stack's path under the last root that it was seen with. Most stacks occur under only one root.
  struct Memo {
    NameId root = NameId::none;
    PathId path = PathId::root;
  };

  struct Waiting {
    Value value;
    StackId stack;
    PathId end;
    bool is_before;
  };

  void add_waiting(NameId root, std::span<Waiting> samples);

  const ProfileTables& profile_;
  StackNames& names_;
  Settings settings_;
  PrefixTree<PathId, NameId> paths_;
  IdMap<StackId, Memo> memos_;
  std::vector<StackId> pending_;
  std::map<NameId, LargeVector<Waiting>>
      waiting_;  ///< By root, as the memos hold one root's paths at a time.
  std::size_t waiting_count_ = 0;
  IdMap<NameId, std::uint8_t> is_root_;
  IdMap<PathId, std::uint32_t> frames_;  ///< The FrameId plus 1, or 0 for none.

  // Each path's index in `values_`. Few paths have a self value; the others share index 0, which stays zero.
  LargeVector<std::uint32_t> value_places_;
  LargeVector<Value> values_{Value{}};

  LargeVector<Value> values_before_;
  bool compares_ = profile_.has_baseline();

  LargeVector<PathId> children_;
  LargeVector<std::uint32_t> children_ends_;
};

}  // namespace stackpipe
