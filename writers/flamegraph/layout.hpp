#pragma once

#include <map>
#include <optional>
#include <vector>

#include "writers/comparison/noise.hpp"
#include "writers/shared/merged_stacks.hpp"

namespace stackpipe::flamegraph {

/// An amount in the baseline and in the profile.
struct Sides {
  Value before;
  Value after;
};

/// One rectangle, placed along the axis of the metric.
struct Box {
  enum class Kind {
    all,
    thread,
    frame,
    /// Stands for frames that are not drawn, so that their value does not seem to be the caller's.
    too_narrow,
  };

  Value start;
  Value width;
  Kind kind = Kind::frame;
  std::uint32_t depth = 0;
  NameId name = NameId::none;
  std::optional<FrameId> frame{};  ///< One of the merged frames, which gives the module and kind.
  std::optional<Sides> change{};   ///< Set in a comparison. The width is then large enough for both sides.
  bool is_noise = false;           ///< The change is within the noise between runs.
};

/// A function of a comparison over all its call paths. Recursion counts once.
struct FunctionChange {
  Sides self;
  Sides total;
};

/// Adds samples up in a tree, and places the frames that are wide enough to draw.
class Layout {
 public:
  struct Settings {
    std::size_t metric;
    double least_share;  ///< The share of the total that a frame needs to be drawn.
    bool reverse;
    bool widest_first;
  };

  Layout(const ProfileTables& profile, StackNames& names, Runs& runs, const Settings& settings);

  void add(const Sample& sample);

  /// Returns the boxes, of which the first is of the kind `all`. The calls below are valid after this one.
  std::vector<Box> place();

  /// See `SearchIndex`.
  [[nodiscard]] std::string search_index();

  /// In a comparison, the change of each function, indexed by NameId.
  [[nodiscard]] std::vector<FunctionChange> function_changes();

  /// Whether the change of a function's self or total cost is within the noise.
  [[nodiscard]] bool is_noise(NameId function, bool of_self);

 private:
  void add_up();
  void place_children(PathId path, Value start);
  void mark_noise();
  [[nodiscard]] std::optional<Sides> change_of(PathId path) const;
  [[nodiscard]] Value total(PathId path) const { return totals_[index_of(path)]; }

  bool compares_;
  StackNames& names_;
  Runs& runs_;
  Settings settings_;
  MergedStacks merged_;
  LargeVector<Value> totals_;
  LargeVector<Value> before_;
  LargeVector<Value> after_;
  std::map<std::pair<PathId, std::size_t>, Amount> self_by_run_;
  SelfCosts self_costs_;
  std::optional<Noise> noise_;
  std::vector<std::pair<PathId, std::size_t>>
      drawn_;                            ///< In a comparison, each drawn path with the index of its box.
  std::vector<PathId> callers_of_grey_;  ///< The path above each box that is `too_narrow`.
  Value least_width_;
  std::vector<std::pair<PathId, Value>> pending_;
  std::vector<Box> boxes_;
  std::vector<PathId> siblings_;  ///< A scratch buffer.
};

}  // namespace stackpipe::flamegraph
