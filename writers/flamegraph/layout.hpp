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
    too_narrow,  ///< Stands for frames that are not drawn, so that their caller does not seem to own the
                 ///< value.
  };

  Value start;
  Value width;
  Kind kind = Kind::frame;
  std::uint32_t depth = 0;
  NameId name = NameId::none;
  std::optional<FrameId> frame{};  ///< One of the frames behind it, for its module and kind.

  /// In a comparison, the totals before and after. The width is then neither, but room for both.
  std::optional<std::pair<Value, Value>> change{};
  bool is_noise = false;  ///< The change is within the noise between runs.

  std::vector<NameId> hidden_names{};  ///< Of the frames that a `too_narrow` box stands for, each once.
};

/// What all frames of one name add up to, with recursion counted once.
struct NameTotal {
  Value now;
  Value before;
};

struct Boxes {
  std::vector<Box> all;           ///< The first is of the kind `all`.
  std::vector<NameTotal> totals;  ///< By the index of a name.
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
  double least_share;  ///< Of the total, for a frame to be drawn.
  bool reverse;
  bool widest_first;
  Runs& runs;
  unsigned jobs;

  /// Never 0: what has no width is not drawn.
  [[nodiscard]] Value least_width(Value total) const {
    return Value::from_billionths(
        std::max<Int128>(1, static_cast<Int128>(static_cast<double>(total.billionths()) * least_share)));
  }
};

std::unique_ptr<Layout> make_merged_layout(const ProfileTables& profile, StackNames& names,
                                           const LayoutSettings& settings);

/// Threads side by side, each in time order. It needs a survey.
std::unique_ptr<Layout> make_chart_layout(const ProfileTables& profile, StackNames& names,
                                          const LayoutSettings& settings);

}  // namespace stackpipe::flamegraph
