#include "core/stacks/merged_stacks.hpp"
#include "writers/flamegraph/layout.hpp"

namespace stackpipe::flamegraph {
namespace {

class MergedLayout final : public Layout {
 public:
  MergedLayout(const Profile& profile, StackNames& names, const LayoutSettings& settings)
      : names_(names),
        settings_(settings),
        merged_(profile, names, {.reverse = settings.reverse, .keeps_frames = true}) {}

  void add(const Sample& sample) override { merged_.add(sample, sample.value(settings_.metric)); }

  std::vector<Box> finish() override {
    merged_.finish();
    totals_ = merged_.totals();
    least_width_ = settings_.least_width(totals_[0]);
    boxes_.push_back({Value{}, totals_[0], Box::Kind::all});
    for (pending_.push_back({PathId::root, Value{}}); !pending_.empty();) {
      const auto [path, start] = pending_.back();
      pending_.pop_back();
      place_children(path, start);
    }
    return std::move(boxes_);
  }

 private:
  [[nodiscard]] Value total(PathId path) const { return totals_[index_of(path)]; }

  [[nodiscard]] bool comes_before(PathId a, PathId b) const {
    if (settings_.widest_first && total(a) != total(b)) return total(a) > total(b);
    return names_.text(merged_.paths().key(a)) < names_.text(merged_.paths().key(b));
  }

  void place_children(PathId path, Value start) {
    const std::span<PathId> children = merged_.children(path);
    const auto narrow = std::partition(children.begin(), children.end(),
                                       [&](PathId child) { return total(child) >= least_width_; });
    std::sort(children.begin(), narrow, [&](PathId a, PathId b) { return comes_before(a, b); });
    const std::uint32_t depth = merged_.paths().depth(path) + 1;
    for (const PathId child : std::span(children.begin(), narrow)) {
      const NameId name = merged_.paths().key(child);
      const std::optional<FrameId> frame = merged_.frame(child);
      const bool is_thread = !frame && name != names_.empty_stack();
      boxes_.push_back(
          {start, total(child), is_thread ? Box::Kind::thread : Box::Kind::frame, depth, name, frame});
      pending_.emplace_back(child, start);
      start += total(child);
    }
    Value hidden;
    for (const PathId child : std::span(narrow, children.end())) hidden += total(child);
    if (!hidden.is_zero()) boxes_.push_back({start, hidden, Box::Kind::too_narrow, depth});
  }

  StackNames& names_;
  LayoutSettings settings_;
  MergedStacks merged_;
  LargeVector<Value> totals_;
  Value least_width_;
  std::vector<std::pair<PathId, Value>> pending_;
  std::vector<Box> boxes_;
};

}  // namespace

std::unique_ptr<Layout> make_merged_layout(const Profile& profile, StackNames& names,
                                           const LayoutSettings& settings) {
  return std::make_unique<MergedLayout>(profile, names, settings);
}

}  // namespace stackpipe::flamegraph
