#include "writers/top/functions.hpp"

#include <algorithm>
#include <utility>

namespace stackpipe::top {

void FunctionTotals::add(const Sample& sample) {
  auto& thread = threads_.of(sample.thread);
  const bool is_before = thread.source->is_baseline;
  if (thread.source->has_calls()) count_calls(sample, thread.state, is_before);
  if (sample.count().is_zero() && sample.value(metric_).is_zero()) return;

  const Amount amount = runs_.amount_in(sample);
  (is_before ? whole_before_ : whole_) += amount;
  const std::size_t run = runs_.add(sample).value_or(0);
  if (has_baseline_) self_costs_.add(sample.stack, run, amount);
  ++samples_added_;
  const std::uint64_t calls = calls_in(sample);
  has_seen_calls_ = has_seen_calls_ || calls > 0;
  const GroupId group = group_of(sample.thread);
  if (has_details()) add_details(sample, group, is_before);
  if (breakdown_) breakdown_->start(sample, amount);
  add_to_functions(sample, amount, calls, {group, is_before, run});
}

void FunctionTotals::add_to_functions(const Sample& sample, const Amount& amount, std::uint64_t calls,
                                      const Origin& origin) {
  const auto [group, is_before, run] = origin;
  StackId stack = sample.stack;
  // Walking each of a chain's stacks would take time quadratic in its depth.
  constexpr std::uint32_t deepest_walk = 512;
  const bool is_deep = !breakdown_ && profile_.stacks.depth(stack) > deepest_walk;
  do {
    Function& function = function_for(
        group, stack == StackId::empty ? names_.empty_stack() : names_.of(profile_.stacks.key(stack)));
    Figures& figures = function.on_side(is_before);
    FiguresByRun* const by_run = function.by_run();
    const bool is_innermost = stack == sample.stack;
    if (is_innermost) {
      is_deep ? figures.add_to_self(amount) : figures.add_to_both(amount);
      figures.calls += calls;
      if (by_run != nullptr) by_run->self[run] += amount;
    }
    if (is_deep) return deep_stacks_[origin][stack] += amount;
    if (figures.last_sample != samples_added_) {
      figures.last_sample = samples_added_ & INT64_MAX;
      if (!is_innermost) figures.add_to_total(amount);
      if (by_run != nullptr) by_run->total[run] += amount;
      if (breakdown_) breakdown_->add(function.id, is_innermost);
    }
    stack = profile_.stacks.parent(stack);
  } while (stack != StackId::empty);
}

Runs::ByRun FunctionTotals::by_run(const Function& function, bool of_self) const {
  if (const FiguresByRun* const runs = function.by_run()) return of_self ? runs->self : runs->total;
  const auto part = of_self ? &Figures::self : &Figures::total;
  return runs_.by_side((function.before().*part)(), (function.now.*part)());
}

bool FunctionTotals::has_counted_calls() const {
  return has_seen_calls_ && std::ranges::all_of(profile_.sources, &Source::has_estimated_stacks);
}

std::uint64_t FunctionTotals::calls_in(const Sample& sample) const {
  return calls_metric_ ? static_cast<std::uint64_t>(sample.value(*calls_metric_).billionths() / billion) : 0;
}

/// Walks the tree of the stacks once. A function's total is the sum below its outermost calls.
void FunctionTotals::add_totals(const Origin& origin, std::map<StackId, Amount> stacks) {
  const auto [group, is_before, run] = origin;
  std::multimap<StackId, StackId> callees;
  // A caller has a lower id than its callees, so it is reached after all of them.
  for (auto at = stacks.rbegin(); at->first != StackId::empty; ++at) {
    const auto [stack, amount] = *at;
    stacks[profile_.stacks.parent(stack)] += amount;
    callees.emplace(profile_.stacks.parent(stack), stack);
    at = std::make_reverse_iterator(std::next(stacks.find(stack)));
  }
  IdMap<FunctionId, std::uint32_t> open_calls;
  for (std::vector<std::pair<StackId, bool>> pending{{StackId::empty, false}}; !pending.empty();) {
    const auto [stack, has_ended] = pending.back();
    pending.pop_back();
    if (stack != StackId::empty) {
      const FunctionId id = names_.of(profile_.stacks.key(stack));
      has_ended ? --open_calls[id] : ++open_calls[id];
      if (has_ended) continue;
      pending.emplace_back(stack, true);
      Function& function = function_for(group, id);
      if (open_calls[id] == 1) function.on_side(is_before).add_to_total(stacks[stack]);
      if (open_calls[id] == 1 && function.by_run() != nullptr) function.by_run()->total[run] += stacks[stack];
    }
    for (auto [callee, end] = callees.equal_range(stack); callee != end; ++callee)
      pending.emplace_back(callee->second, false);
  }
}

void FunctionTotals::finish() {
  for (auto& [origin, stacks] : std::exchange(deep_stacks_, {})) add_totals(origin, std::move(stacks));
}

void FunctionTotals::count_calls(const Sample& sample, OpenCalls& open, bool is_before) {
  open.spans.move_to(profile_, sample.stack, 0, open);
  for (; !sample.is_gap && open.counted < open.frames.size(); ++open.counted) {
    const FrameId frame = open.frames[open.counted];
    Function& function = function_for(group_of(sample.thread), names_.of(frame));
    Figures& figures = function.on_side(is_before);
    ++figures.calls;
    figures.is_unfinished = figures.is_unfinished || profile_.symbols.frame(frame).unfinished;
  }
}

FunctionTotals::GroupId FunctionTotals::group_of(ThreadId thread) {
  if (!settings_.by_thread) return GroupId::none;
  GroupId& group = groups_[thread];
  if (group != GroupId::none) return group;
  const ThreadText text = profile_.symbols.thread(thread);
  std::string label(text.name.empty() ? "thread" : text.name);
  // Ids differ from one recording to the next, so a comparison goes by name.
  if (text.tid != unknown_id && !profile_.has_baseline()) label += " (" + std::to_string(text.tid) + ')';
  return group = group_names_.intern(label);
}

Function& FunctionTotals::function_for(GroupId group, FunctionId id) {
  const auto add = [&] {
    Function& function = functions_.emplace_back(Function{{}, id, names_[id]});
    const bool is_detailed = settings_.detailed && settings_.detailed->matches(function.name.name);
    if (group != GroupId::none || has_baseline_ || is_detailed || runs_.shows_noise()) {
      function.extras = std::make_unique<Function::Extras>();
      function.extras->thread = group_names_[group];
      if (is_detailed) function.extras->details = std::make_unique<Details>();
      if (runs_.shows_noise()) function.extras->by_run = std::make_unique<FiguresByRun>();
    }
    return static_cast<std::uint32_t>(functions_.size() - 1);
  };
  if (group == GroupId::none) {
    // Without groups, the functions are added in the order of their ids.
    if (index_of(id) == functions_.size()) add();
    return functions_.at(index_of(id));
  }
  const auto is_it = [&](std::uint32_t place) {
    return functions_[place].id == id && functions_[place].thread().data() == group_names_[group].data();
  };
  return functions_[places_in_groups_.find_or_add(mix_ids(index_of(group), index_of(id)), is_it, add)];
}

/// Each pair of functions, and each line, counts once in a sample.
void FunctionTotals::add_details(const Sample& sample, GroupId group, bool is_before) {
  const Value value = sample.value(metric_);
  const auto count = [&](Part& part) {
    if (std::exchange(part.last_sample, samples_added_) != samples_added_)
      (is_before ? part.total_before : part.total) += value;
  };
  std::uint64_t calls = is_before ? 0 : calls_in(sample);
  const bool is_logged = threads_.of(sample.thread).source->has_calls();
  const auto count_pair = [&](Part& part) {
    count(part);
    part.calls += calls;
    part.is_logged = part.is_logged || is_logged;
  };
  std::optional<FunctionId> callee;
  Details* callees_details = nullptr;
  for (StackId stack = sample.stack; stack != StackId::empty; stack = profile_.stacks.parent(stack)) {
    const FrameId frame = profile_.stacks.key(stack);
    const FunctionId id = names_.of(frame);
    Details* const details = function_for(group, id).details();
    if (callees_details != nullptr) count_pair(callees_details->callers[id]);
    if (details != nullptr && callee) count_pair(details->callees[*callee]);
    // A sample's calls are those of its innermost pair.
    if (callee) calls = 0;
    if (details != nullptr && !is_before) {
      Part& line = details->lines[profile_.symbols.frame(frame).line];
      count(line);
      if (!callee) line.self += value;
    }
    callee = id;
    callees_details = details;
  }
}

}  // namespace stackpipe::top
