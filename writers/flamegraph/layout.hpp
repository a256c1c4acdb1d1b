#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "writers/shared/runs.hpp"
#include "writers/shared/stack_names.hpp"

namespace stackpipe::flamegraph {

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

  /// In a comparison, the totals before and after. The width is then large enough for both.
  std::optional<std::pair<Value, Value>> change{};
  bool is_noise = false;  ///< The change is within the noise between runs.

  std::vector<NameId> hidden_names{};  ///< The distinct names that a `too_narrow` box stands for.
};

/// What all frames of one name add up to, with recursion counted once.
struct NameTotal {
  Value now;
  Value before;
};

struct Boxes {
  std::vector<Box> all;           ///< The first is of the kind `all`.
  std::vector<NameTotal> totals;  ///< Indexed by NameId.
};

/// Turns samples into boxes.
class Layout {
 public:
  virtual ~Layout() = default;
  virtual void survey(const Sample& /*sample*/) {}
  virtual void add(const Sample& sample) = 0;
  virtual Boxes finish() = 0;
};

struct LayoutSettings {
  std::size_t metric;
  double least_share;  ///< The share of the total that a frame needs to be drawn.
  bool reverse;
  bool widest_first;
  Runs& runs;
  unsigned jobs;

  /// The width that a frame needs to be drawn. It is never 0, so empty frames are left out.
  [[nodiscard]] Value least_width(Value total) const {
    return Value::from_billionths(
        std::max<Int128>(1, static_cast<Int128>(static_cast<double>(total.billionths()) * least_share)));
  }
};

std::unique_ptr<Layout> make_merged_layout(const ProfileTables& profile, StackNames& names,
                                           const LayoutSettings& settings);

/// Lays threads out side by side, each in time order. This layout needs a survey.
std::unique_ptr<Layout> make_chart_layout(const ProfileTables& profile, StackNames& names,
                                          const LayoutSettings& settings);

}  // namespace stackpipe::flamegraph
