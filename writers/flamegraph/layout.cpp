#include "writers/flamegraph/layout.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include "writers/flamegraph/search_index.hpp"

namespace stackpipe::flamegraph {

Layout::Layout(const ProfileTables& profile, StackNames& names, Runs& runs, const Settings& settings)
    : compares_(profile.has_baseline()),
      names_(names),
      runs_(runs),
      settings_(settings),
      merged_(profile, names, {.reverse = settings.reverse, .keeps_frames = true}),
      self_costs_(profile) {}

void Layout::add(const Sample& sample) {
  const Value value = sample.value(settings_.metric);
  merged_.add(sample, value);
  const std::optional<std::size_t> run = compares_ ? runs_.add(sample) : std::nullopt;
  if (!run || value.is_zero()) return;
  const Amount amount = runs_.amount_in(sample);
  self_by_run_[{merged_.path_of(sample), *run}] += amount;
  self_costs_.add(sample.stack, *run, amount);
}

std::vector<Box> Layout::place() {
  merged_.finish();
  if (compares_) runs_.check(true);
  add_up();
  // The least width is never 0, so that empty frames are left out.
  least_width_ = Value::from_billionths(std::max<Int128>(
      1, static_cast<Int128>(static_cast<double>(totals_[0].billionths()) * settings_.least_share)));
  // Reserved memory costs nothing until it is used, while growing would copy.
  boxes_.reserve(std::min<std::size_t>(totals_.size(), 1 << 16));
  boxes_.push_back(
      {.start = {}, .width = totals_[0], .kind = Box::Kind::all, .change = change_of(PathId::root)});
  drawn_.emplace_back(PathId::root, 0);
  for (pending_.push_back({PathId::root, Value{}}); !pending_.empty();) {
    const auto [path, start] = pending_.back();
    pending_.pop_back();
    place_children(path, start);
  }
  if (compares_) mark_noise();
  return std::move(boxes_);
}

void Layout::add_up() {
  totals_ = merged_.totals([&](PathId path) { return merged_.self(path); });
  if (!compares_) return;
  after_ = std::move(totals_);
  before_ = merged_.totals([&](PathId path) { return merged_.self_before(path); });
  // Each stack is as wide as the larger of its two values, so that code that vanished is still there to see.
  const Runs::Weights weights = runs_.weights();
  totals_ = merged_.totals([&](PathId path) {
    return std::max(weights.of_now(merged_.self(path)), weights.of_before(merged_.self_before(path)));
  });
}

void Layout::place_children(PathId path, Value start) {
  std::vector<PathId>& children = siblings_;
  children.assign(merged_.children(path).begin(), merged_.children(path).end());
  const auto narrow = std::partition(children.begin(), children.end(),
                                     [&](PathId child) { return total(child) >= least_width_; });
  std::sort(children.begin(), narrow, [&](PathId a, PathId b) {
    if (settings_.widest_first && total(a) != total(b)) return total(a) > total(b);
    return names_.text(merged_.paths().key(a)) < names_.text(merged_.paths().key(b));
  });
  const std::uint32_t depth = merged_.paths().depth(path) + 1;
  for (const PathId child : std::span(children.begin(), narrow)) {
    if (compares_) drawn_.emplace_back(child, boxes_.size());
    boxes_.push_back({start, total(child),
                      merged_.function_at(child) == NameId::none ? Box::Kind::thread : Box::Kind::frame,
                      depth, merged_.paths().key(child), merged_.frame(child), change_of(child)});
    pending_.emplace_back(child, start);
    start += total(child);
  }
  Value hidden;
  for (const PathId child : std::span(narrow, children.end())) hidden += total(child);
  if (hidden.is_zero()) return;
  boxes_.push_back({start, hidden, Box::Kind::too_narrow, depth});
  callers_of_grey_.push_back(path);
}

void Layout::mark_noise() {
  const auto& paths = merged_.paths();
  const std::map<PathId, std::size_t> boxes(drawn_.begin(), drawn_.end());
  const Noise& noise = noise_.emplace(runs_, self_costs_);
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

std::optional<Sides> Layout::change_of(PathId path) const {
  if (!compares_) return std::nullopt;
  const Runs::Weights weights = runs_.weights();
  return Sides{weights.of_before(before_[index_of(path)]), weights.of_now(after_[index_of(path)])};
}

std::string Layout::search_index() {
  SearchIndex index(merged_, names_,
                    compares_ ? std::vector{after_[0], before_[0]} : std::vector{totals_[0]});
  for (const PathId caller : callers_of_grey_) {
    siblings_.clear();
    std::ranges::copy_if(merged_.children(caller), std::back_inserter(siblings_),
                         [&](PathId child) { return total(child) < least_width_; });
    if (!index.add_box(siblings_)) return {};
  }
  return index.finish();
}

std::vector<FunctionChange> Layout::function_changes() {
  std::vector<FunctionChange> sums(compares_ ? names_.size() : 0);
  if (!compares_) return sums;
  const auto add = [](Sides& sum, Value before, Value after) {
    sum = {sum.before + before, sum.after + after};
  };
  // The walk is depth first, so a name is open while `open` still has it at the depth where it was opened.
  std::vector<NameId> open(1);
  std::vector<std::uint32_t> opened_at(names_.size());
  merged_.walk(merged_.children(PathId::root), siblings_, [&](PathId path) {
    const NameId name = merged_.function_at(path);
    const std::uint32_t depth = merged_.paths().depth(path);
    FunctionChange& sum = sums[index_of(name)];
    if (!settings_.reverse) add(sum.self, merged_.self_before(path), merged_.self(path));
    if (settings_.reverse && depth == 1) add(sum.self, before_[index_of(path)], after_[index_of(path)]);
    if (depth == open.size()) open.emplace_back();
    open[depth] = name;
    std::uint32_t& outermost = opened_at[index_of(name)];
    if (outermost > 0 && outermost < depth && open[outermost] == name) return;
    outermost = depth;
    add(sum.total, before_[index_of(path)], after_[index_of(path)]);
  });
  sums[index_of(NameId::none)] = {};
  const Runs::Weights weights = runs_.weights();
  for (FunctionChange& sum : sums) {
    for (Sides* const part : {&sum.self, &sum.total})
      *part = {weights.of_before(part->before), weights.of_now(part->after)};
  }
  return sums;
}

bool Layout::is_noise(NameId function, bool of_self) {
  const auto& paths = merged_.paths();
  // A path's id is above its caller's.
  std::vector<bool> counts(paths.size());
  for (std::size_t i = 1; i < paths.size(); ++i) {
    const auto path = id_at<PathId>(i);
    const bool is_running = !settings_.reverse || paths.depth(path) == 1;
    counts[i] = (merged_.function_at(path) == function && (is_running || !of_self)) ||
                (counts[index_of(paths.parent(path))] && (settings_.reverse || !of_self));
  }
  Runs::ByRun costs;
  for (const auto& [key, amount] : self_by_run_) {
    if (counts[index_of(key.first)]) costs[key.second] += amount;
  }
  return noise_ && !noise_->band_of(costs, names_.text(function)).is_exceeded;
}

}  // namespace stackpipe::flamegraph
