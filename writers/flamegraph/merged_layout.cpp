#include <boost/range/adaptor/reversed.hpp>
#include <map>
#include <utility>

#include "writers/flamegraph/layout.hpp"
#include "writers/shared/merged_stacks.hpp"

namespace stackpipe::flamegraph {
namespace {

class MergedLayout final : public Layout {
 public:
  MergedLayout(const Profile& profile, StackNames& names, const LayoutSettings& settings)
      : compares_(profile.has_baseline()),
        names_(names),
        settings_(settings),
        merged_(profile, names, {.reverse = settings.reverse, .keeps_frames = true}) {}

  void add(const Sample& sample) override {
    const Value value = sample.value(settings_.metric);
    const PathId path = merged_.add(sample, value);
    const std::optional<std::size_t> run = compares_ ? settings_.runs.add(sample) : std::nullopt;
    if (run && settings_.runs.shows_noise()) self_by_run_[{path, *run}] += value;
  }

  Boxes finish() override {
    merged_.finish();
    if (compares_) settings_.runs.check(true);
    add_up();
    least_width_ = settings_.least_width(totals_[0]);
    boxes_.push_back(
        {.start = {}, .width = totals_[0], .kind = Box::Kind::all, .change = change_of(PathId::root)});
    drawn_.emplace_back(PathId::root, 0);
    last_boxes_.resize(names_.size());
    for (pending_.push_back({PathId::root, Value{}}); !pending_.empty();) {
      const auto [path, start] = pending_.back();
      pending_.pop_back();
      place_children(path, start);
    }
    if (settings_.runs.shows_noise()) mark_noise();
    return {std::move(boxes_), add_up_names()};
  }

 private:
  void add_up() {
    totals_ = merged_.totals([&](PathId path) { return merged_.self(path); });
    if (!compares_) return;
    after_ = std::move(totals_);
    before_ = merged_.totals([&](PathId path) { return merged_.self_before(path); });
    const Runs::Weights weights = settings_.runs.weights();
    for (Value& value : after_) value = weights.of_now(value);
    for (Value& value : before_) value = weights.of_before(value);
    // Each stack is as wide as it was at its widest, so that code that vanished is still there to see.
    totals_ = merged_.totals([&](PathId path) {
      return std::max(weights.of_now(merged_.self(path)), weights.of_before(merged_.self_before(path)));
    });
  }

  void mark_noise() {
    const auto& paths = merged_.paths();
    const std::map<PathId, std::size_t> boxes(drawn_.begin(), drawn_.end());
    std::map<PathId, Runs::ByRun> totals;
    for (const auto& [key, value] : self_by_run_) {
      PathId path = key.first;
      while (!boxes.contains(path)) path = paths.parent(path);
      totals[path][key.second] += value;
    }
    // A path comes after its caller's, so its total is whole when it is reached.
    for (const auto& [path, box] : boost::adaptors::reverse(boxes)) {
      const Runs::ByRun own = std::move(totals[path]);
      const std::optional<Growth> growth = settings_.runs.growth(own, true);
      boxes_[box].is_noise = growth && !growth->exceeds_noise();
      for (const auto& [run, value] : own) totals[paths.parent(path)][run] += value;
    }
  }

  [[nodiscard]] std::optional<std::pair<Value, Value>> change_of(PathId path) const {
    return compares_ ? std::optional(std::pair(before_[index_of(path)], after_[index_of(path)]))
                     : std::nullopt;
  }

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
      if (settings_.runs.shows_noise()) drawn_.emplace_back(child, boxes_.size());
      boxes_.push_back({start, total(child), is_thread ? Box::Kind::thread : Box::Kind::frame, depth, name,
                        frame, change_of(child)});
      pending_.emplace_back(child, start);
      start += total(child);
    }
    Value hidden;
    for (const PathId child : std::span(narrow, children.end())) hidden += total(child);
    if (hidden.is_zero()) return;
    boxes_.push_back({start, hidden, Box::Kind::too_narrow, depth});
    list_hidden_names({narrow, children.end()});
  }

  /// For the last box.
  void list_hidden_names(std::vector<PathId> paths) {
    while (!paths.empty()) {
      const PathId path = paths.back();
      paths.pop_back();
      const NameId name = merged_.paths().key(path);
      if (std::exchange(last_boxes_[index_of(name)], boxes_.size()) != boxes_.size())
        boxes_.back().hidden_names.push_back(name);
      for (const PathId child : merged_.children(path)) paths.push_back(child);
    }
  }

  std::vector<NameTotal> add_up_names() {
    std::vector<NameTotal> sums(names_.size());
    // The walk is depth first, so a name is open while `open` still has the path that opened it.
    std::vector<PathId> open;
    std::vector<PathId> outermost(names_.size());
    for (std::vector<PathId> paths{PathId::root}; !paths.empty();) {
      const PathId path = paths.back();
      paths.pop_back();
      for (const PathId child : merged_.children(path)) paths.push_back(child);
      if (path == PathId::root) continue;
      open.resize(merged_.paths().depth(path));
      open.back() = path;
      const std::size_t name = index_of(merged_.paths().key(path));
      const std::uint32_t depth = merged_.paths().depth(outermost[name]);
      if (depth > 0 && depth < open.size() && open[depth - 1] == outermost[name]) continue;
      outermost[name] = path;
      sums[name].now += compares_ ? after_[index_of(path)] : total(path);
      if (compares_) sums[name].before += before_[index_of(path)];
    }
    return sums;
  }

  bool compares_;
  StackNames& names_;
  LayoutSettings settings_;
  MergedStacks merged_;
  LargeVector<Value> totals_;
  LargeVector<Value> before_;
  LargeVector<Value> after_;
  std::map<std::pair<PathId, std::size_t>, Value> self_by_run_;
  std::vector<std::pair<PathId, std::size_t>> drawn_;  ///< With the index of its box.
  Value least_width_;
  std::vector<std::pair<PathId, Value>> pending_;
  std::vector<Box> boxes_;
  std::vector<std::size_t> last_boxes_;  ///< For each name, the number of the last box that it was hidden in.
};

}  // namespace

std::unique_ptr<Layout> make_merged_layout(const Profile& profile, StackNames& names,
                                           const LayoutSettings& settings) {
  return std::make_unique<MergedLayout>(profile, names, settings);
}

}  // namespace stackpipe::flamegraph
