#include <boost/range/adaptor/reversed.hpp>
#include <map>
#include <utility>

#include "core/threads/ordered_workers.hpp"
#include "writers/flamegraph/layout.hpp"
#include "writers/shared/merged_stacks.hpp"
#include "writers/shared/noise.hpp"

namespace stackpipe::flamegraph {
namespace {

class MergedLayout final : public Layout {
 public:
  MergedLayout(const ProfileTables& profile, StackNames& names, const LayoutSettings& settings)
      : compares_(profile.has_baseline()),
        names_(names),
        settings_(settings),
        merged_(profile, names, {.reverse = settings.reverse, .keeps_frames = true}),
        self_costs_(profile) {}

  void add(const Sample& sample) override {
    const Value value = sample.value(settings_.metric);
    merged_.add(sample, value);
    const std::optional<std::size_t> run = compares_ ? settings_.runs.add(sample) : std::nullopt;
    if (!run || value.is_zero()) return;
    const Amount amount = settings_.runs.amount_in(sample);
    self_by_run_[{merged_.path_of(sample), *run}] += amount;
    self_costs_.add(sample.stack, *run, amount);
  }

  Boxes finish() override {
    merged_.finish();
    // Threads would cost a small graph more than they save.
    const unsigned jobs = merged_.paths().size() > 10'000 ? settings_.jobs : 1;
    if (compares_) settings_.runs.check(true);
    add_up();
    std::vector<NameTotal> totals;
    run_both(
        jobs, [&] { place_boxes(); }, [&] { totals = add_up_names(); });
    return {std::move(boxes_), std::move(totals)};
  }

 private:
  void place_boxes() {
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
    if (compares_) mark_noise();
  }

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
    const Noise noise(settings_.runs, self_costs_);
    std::map<PathId, Runs::ByRun> totals;
    for (const auto& [key, value] : self_by_run_) {
      PathId path = key.first;
      while (!boxes.contains(path)) path = paths.parent(path);
      totals[path][key.second] += value;
    }
    // A path's id is above its caller's, so in reverse order each total is complete when it is reached.
    for (const auto& [path, box] : boost::adaptors::reverse(boxes)) {
      const Runs::ByRun own = std::move(totals[path]);
      const std::string_view name = path == PathId::root ? "" : names_.text(paths.key(path));
      boxes_[box].is_noise = !noise.band_of(own, name).is_exceeded;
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
    std::vector<PathId>& children = siblings_;
    children.assign(merged_.children(path).begin(), merged_.children(path).end());
    const auto narrow = std::partition(children.begin(), children.end(),
                                       [&](PathId child) { return total(child) >= least_width_; });
    std::sort(children.begin(), narrow, [&](PathId a, PathId b) { return comes_before(a, b); });
    const std::uint32_t depth = merged_.paths().depth(path) + 1;
    for (const PathId child : std::span(children.begin(), narrow)) {
      const NameId name = merged_.paths().key(child);
      const std::optional<FrameId> frame = merged_.frame(child);
      const bool is_thread = !frame && name != empty_stack_;
      if (compares_) drawn_.emplace_back(child, boxes_.size());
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

  /// Fills in `hidden_names` of the last box.
  void list_hidden_names(std::span<const PathId> hidden) {
    const auto box = static_cast<std::uint32_t>(boxes_.size());
    hidden_names_.clear();
    merged_.walk(hidden, walk_stack_, [&](PathId path) {
      const NameId name = merged_.paths().key(path);
      if (std::exchange(last_boxes_[index_of(name)], box) != box) hidden_names_.push_back(name);
    });
    boxes_.back().hidden_names = hidden_names_;
  }

  [[nodiscard]] std::vector<NameTotal> add_up_names() const {
    std::vector<NameTotal> sums(names_.size());
    // The walk is depth first, so a name is open while `open` still has it at the depth where it was opened.
    std::vector<NameId> open(1);
    std::vector<std::uint32_t> opened_at(names_.size());
    std::vector<PathId> stack;
    merged_.walk(merged_.children(PathId::root), stack, [&](PathId path) {
      const NameId name = merged_.paths().key(path);
      const std::uint32_t depth = merged_.paths().depth(path);
      if (depth == open.size()) open.emplace_back();
      open[depth] = name;
      std::uint32_t& outermost = opened_at[index_of(name)];
      if (outermost > 0 && outermost < depth && open[outermost] == name) return;
      outermost = depth;
      NameTotal& sum = sums[index_of(name)];
      sum.now += compares_ ? after_[index_of(path)] : total(path);
      if (compares_) sum.before += before_[index_of(path)];
    });
    return sums;
  }

  bool compares_;
  StackNames& names_;
  NameId empty_stack_ = names_.empty_stack();
  LayoutSettings settings_;
  MergedStacks merged_;
  LargeVector<Value> totals_;
  LargeVector<Value> before_;
  LargeVector<Value> after_;
  std::map<std::pair<PathId, std::size_t>, Amount> self_by_run_;
  SelfCosts self_costs_;
  std::vector<std::pair<PathId, std::size_t>> drawn_;  ///< Each drawn path, with the index of its box.
  Value least_width_;
  std::vector<std::pair<PathId, Value>> pending_;
  std::vector<Box> boxes_;
  std::vector<std::uint32_t> last_boxes_;  ///< For each name, the number of the last box that hid it.

  // Scratch buffers, reused from one box to the next.
  std::vector<PathId> siblings_;
  std::vector<PathId> walk_stack_;
  std::vector<NameId> hidden_names_;
};

}  // namespace

std::unique_ptr<Layout> make_merged_layout(const ProfileTables& profile, StackNames& names,
                                           const LayoutSettings& settings) {
  return std::make_unique<MergedLayout>(profile, names, settings);
}

}  // namespace stackpipe::flamegraph
