#include "core/model/pacing.hpp"
#include "writers/flamegraph/layout.hpp"
#include "writers/shared/open_spans.hpp"

namespace stackpipe::flamegraph {
namespace {

/// Keeps the spans of one thread that are wide enough to draw, and gathers runs of the others, so that memory
/// follows the picture and not the recording.
class Lane {
 public:
  Lane(StackNames& names, Value least_width) : names_(names), least_width_(least_width) {}

  void begin(FrameId /*frame*/, std::size_t depth, Value /*position*/) {
    if (narrow_.size() < depth + 2) narrow_.resize(depth + 2);
  }

  void end(FrameId frame, std::size_t depth, Value start, Value position) {
    const Value width = position - start;
    Narrow& callees = narrow_[depth + 1];
    Narrow& siblings = narrow_[depth];
    if (width >= least_width_) {
      boxes_.push_back(
          {start, width, Box::Kind::frame, static_cast<std::uint32_t>(depth), names_.of(frame), frame});
      keep(callees, depth + 1);
      keep(siblings, depth);
      return;
    }
    callees = {};
    // A run is kept short, so that it stays near the frames that it stands for. One that has spread over a
    // drawable width has a drawable caller.
    if (!siblings.width.is_zero() && start - (siblings.start + siblings.width) >= least_width_)
      keep(siblings, depth);
    if (siblings.width.is_zero()) siblings.start = start;
    siblings.width += width;
  }

  /// Boxes with depths from 0.
  std::vector<Box> finish() {
    if (!narrow_.empty()) keep(narrow_[0], 0);
    // Callers first, as they are read out and searched.
    std::stable_sort(boxes_.begin(), boxes_.end(),
                     [](const Box& a, const Box& b) { return a.depth < b.depth; });
    return std::move(boxes_);
  }

 private:
  struct Narrow {
    Value start;
    Value width;
  };

  void keep(Narrow& run, std::size_t depth) {
    if (!run.width.is_zero())
      boxes_.push_back({run.start, run.width, Box::Kind::too_narrow, static_cast<std::uint32_t>(depth)});
    run = {};
  }

  StackNames& names_;
  Value least_width_;
  std::vector<Narrow> narrow_;  ///< The open run at each depth.
  std::vector<Box> boxes_;
};

class ChartLayout final : public Layout {
 public:
  ChartLayout(const Profile& profile, StackNames& names, const LayoutSettings& settings)
      : profile_(profile), names_(names), settings_(settings), threads_(profile) {}

  void survey(const Sample& sample) override { total_ += sample.value(settings_.metric); }

  void add(const Sample& sample) override {
    auto& entry = threads_.of(sample.thread);
    Thread& thread = entry.state;
    if (!thread.lane) thread.lane = std::make_unique<Lane>(names_, settings_.least_width(total_));
    if (thread.idle.follows_gap(sample, *entry.source))
      thread.spans.close(profile_, thread.width, *thread.lane);
    thread.spans.move_to(profile_, sample.is_absent ? StackId::empty : sample.stack, thread.width,
                         *thread.lane);
    thread.width += sample.value(settings_.metric);
  }

  std::vector<Box> finish() override {
    std::vector<Box> boxes{{Value{}, total_, Box::Kind::all}};
    Value start;
    for (auto& entry : threads_.all()) {
      Thread& thread = entry.state;
      if (thread.width < settings_.least_width(total_)) continue;
      thread.spans.close(profile_, thread.width, *thread.lane);
      const NameId root = names_.root_of(entry.thread);
      if (root != NameId::none) boxes.push_back({start, thread.width, Box::Kind::thread, 1, root});
      for (Box box : thread.lane->finish()) {
        box.start += start;
        box.depth += root != NameId::none ? 2 : 1;
        boxes.push_back(box);
      }
      start += thread.width;
    }
    if (start < total_) boxes.push_back({start, total_ - start, Box::Kind::too_narrow, 1});
    return boxes;
  }

 private:
  struct Thread {
    OpenSpans<Value> spans;
    IdleWatch idle;
    Value width;
    std::unique_ptr<Lane> lane;
  };

  const Profile& profile_;
  StackNames& names_;
  LayoutSettings settings_;
  PerThread<Thread> threads_;
  Value total_;
};

}  // namespace

std::unique_ptr<Layout> make_chart_layout(const Profile& profile, StackNames& names,
                                          const LayoutSettings& settings) {
  return std::make_unique<ChartLayout>(profile, names, settings);
}

}  // namespace stackpipe::flamegraph
