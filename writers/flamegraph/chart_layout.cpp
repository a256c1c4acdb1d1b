#include <tsl/robin_map.h>

#include <set>
#include <utility>

#include "core/model/pacing.hpp"
#include "writers/flamegraph/layout.hpp"
#include "writers/shared/open_spans.hpp"

namespace stackpipe::flamegraph {
namespace {

using NameSet = std::set<NameId>;

/// Merges the smaller set into the larger. Otherwise the time would be quadratic in a stack's depth.
void merge_names(NameSet from, NameSet& to) {
  if (from.size() > to.size()) from.swap(to);
  to.merge(from);
}

/// Keeps the spans of one thread that are wide enough to draw, and merges runs of narrower spans, so that
/// memory grows with the picture and not with the recording.
class Lane {
 public:
  Lane(StackNames& names, Value least_width, std::vector<NameTotal>& totals)
      : names_(names), least_width_(least_width), totals_(totals) {}

  void begin(FrameId frame, std::size_t depth, Value /*position*/) {
    if (narrow_.size() < depth + 2) narrow_.resize(depth + 2);
    ++open_calls_[names_.of(frame)];
  }

  void end(FrameId frame, std::size_t depth, Value start, Value position) {
    const Value width = position - start;
    const NameId name = names_.of(frame);
    if (--open_calls_[name] == 0) {
      open_calls_.erase(name);
      totals_.resize(names_.size());
      totals_[index_of(name)].now += width;
    }
    Narrow& callees = narrow_[depth + 1];
    Narrow& siblings = narrow_[depth];
    if (width >= least_width_) {
      boxes_.push_back({start, width, Box::Kind::frame, static_cast<std::uint32_t>(depth), name, frame});
      keep(callees, depth + 1);
      keep(siblings, depth);
      return;
    }
    // A run ends at a drawable gap, so that its box stays near the frames that it stands for. A run that
    // spreads over a drawable width always has a drawable caller.
    if (!siblings.width.is_zero() && start - (siblings.start + siblings.width) >= least_width_)
      keep(siblings, depth);
    if (siblings.width.is_zero()) siblings.start = start;
    siblings.width += width;
    if (!width.is_zero()) callees.names.insert(name);
    merge_names(std::exchange(callees, {}).names, siblings.names);
  }

  /// Returns the boxes. Their depths start at 0.
  std::vector<Box> finish() {
    if (!narrow_.empty()) keep(narrow_[0], 0);
    // Callers come first, as that is the order in which boxes are read out and searched.
    std::ranges::stable_sort(boxes_, {}, &Box::depth);
    return std::move(boxes_);
  }

 private:
  struct Narrow {
    Value start;
    Value width;
    NameSet names;
  };

  void keep(Narrow& run, std::size_t depth) {
    if (!run.width.is_zero())
      boxes_.push_back({.start = run.start,
                        .width = run.width,
                        .kind = Box::Kind::too_narrow,
                        .depth = static_cast<std::uint32_t>(depth),
                        .hidden_names = {run.names.begin(), run.names.end()}});
    run = {};
  }

  StackNames& names_;
  Value least_width_;
  std::vector<NameTotal>& totals_;
  tsl::robin_map<NameId, std::uint32_t> open_calls_;
  std::vector<Narrow> narrow_;  ///< The open run at each depth.
  std::vector<Box> boxes_;
};

class ChartLayout final : public Layout {
 public:
  ChartLayout(const ProfileTables& profile, StackNames& names, const LayoutSettings& settings)
      : profile_(profile), names_(names), settings_(settings), threads_(profile) {}

  void survey(const Sample& sample) override { total_ += sample.value(settings_.metric); }

  void add(const Sample& sample) override {
    auto& entry = threads_.of(sample.thread);
    Thread& thread = entry.state;
    if (!thread.lane) thread.lane = std::make_unique<Lane>(names_, settings_.least_width(total_), totals_);
    if (thread.idle.follows_gap(sample, *entry.source))
      thread.spans.move_to(profile_, StackId::empty, thread.width, *thread.lane);
    thread.spans.move_to(profile_, sample.is_gap ? StackId::empty : sample.stack, thread.width, *thread.lane);
    thread.width += sample.value(settings_.metric);
  }

  Boxes finish() override {
    std::vector<Box> boxes{{Value{}, total_, Box::Kind::all}};
    Value start;
    NameSet in_narrow_threads;
    for (auto& entry : threads_.all()) {
      Thread& thread = entry.state;
      thread.spans.move_to(profile_, StackId::empty, thread.width, *thread.lane);
      const NameId root = names_.root_of(entry.thread);
      totals_.resize(names_.size());
      totals_[index_of(root)].now += thread.width;
      std::vector<Box> own = thread.lane->finish();
      if (thread.width < settings_.least_width(total_)) {
        if (root != NameId::none) in_narrow_threads.insert(root);
        for (const Box& box : own) in_narrow_threads.insert(box.hidden_names.begin(), box.hidden_names.end());
        continue;
      }
      if (root != NameId::none) boxes.push_back({start, thread.width, Box::Kind::thread, 1, root});
      for (Box& box : own) {
        box.start += start;
        box.depth += root != NameId::none ? 2 : 1;
        boxes.push_back(std::move(box));
      }
      start += thread.width;
    }
    if (start < total_) {
      boxes.push_back({start, total_ - start, Box::Kind::too_narrow, 1});
      boxes.back().hidden_names.assign(in_narrow_threads.begin(), in_narrow_threads.end());
    }
    return {std::move(boxes), std::move(totals_)};
  }

 private:
  struct Thread {
    OpenSpans<Value> spans;
    IdleWatch idle;
    Value width;
    std::unique_ptr<Lane> lane;
  };

  const ProfileTables& profile_;
  StackNames& names_;
  LayoutSettings settings_;
  PerThread<Thread> threads_;
  Value total_;
  std::vector<NameTotal> totals_;
};

}  // namespace

std::unique_ptr<Layout> make_chart_layout(const ProfileTables& profile, StackNames& names,
                                          const LayoutSettings& settings) {
  return std::make_unique<ChartLayout>(profile, names, settings);
}

}  // namespace stackpipe::flamegraph
