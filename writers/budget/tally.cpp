#include "writers/budget/tally.hpp"

#include "core/text/escape.hpp"

namespace stackpipe::budget {

Tally::Tally(const WriterContext& context)
    : profile_(context.profile),
      runs_(context, profile_.has_baseline() || context.options.is_given("compare")) {}

void Tally::add(const Sample& sample) {
  const std::optional<std::size_t> run = runs_.add(sample);
  if (!run) return;
  std::size_t& number = stack_numbers_[sample.stack];
  if (number == 0) {
    stacks_.push_back({sample.stack});
    number = stacks_.size();
  }
  auto& by_run = stacks_[number - 1].by_run;
  const auto [place, is_new] = places_.try_emplace(std::uint64_t{number} << 32 | *run, by_run.size());
  if (is_new) by_run.emplace_back(*run, Amount{});
  by_run[place->second].second += runs_.amount_in(sample);
}

void Tally::add_to(Costs& costs, const Stack& stack, bool is_running) const {
  for (const auto& [run, amount] : stack.by_run) {
    const bool is_before = runs_.is_baseline(run);
    (is_before ? costs.total_before : costs.total) += amount;
    costs.total_by_run[run] += amount;
    if (is_running && !is_before) costs.self += amount;
  }
}

SelfCosts Tally::self_costs(const Test& is_wanted) const {
  SelfCosts costs(profile_);
  for (const Stack& stack : stacks_) {
    if (!is_wanted(stack.id)) continue;
    for (const auto& [run, amount] : stack.by_run) costs.add(stack.id, run, amount);
  }
  return costs;
}

std::pair<double, double> Tally::means_of(const Stack& stack, const std::vector<double>& weights,
                                          bool in_seconds) const {
  std::pair<double, double> means;
  for (const auto& [run, amount] : stack.by_run)
    (runs_.is_baseline(run) ? means.second : means.first) += amount.in(in_seconds).to_double() * weights[run];
  return means;
}

std::string Tally::path_through(StackId match, StackId stack) const {
  const auto& stacks = profile_.stacks;
  const auto name_at = [&](StackId at) { return printable(profile_.symbols.frame(stacks.key(at)).name); };
  std::string path = stacks.parent(match) == StackId::empty ? "" : name_at(stacks.parent(match)) + " > ";
  path += name_at(match);
  if (match == stack) return path;
  return path + (stacks.parent(stack) == match ? " > " : " > ... > ") + name_at(stack);
}

std::vector<CallPath> Tally::paths_of(const Test& is_match, bool only_self, bool in_seconds) const {
  // Paths are merged by name, because lines and modules differ between versions.
  std::map<std::string, Stack> by_path;
  StackMap<StackId> outermost_matches(profile_, StackId::empty);
  for (const Stack& stack : stacks_) {
    const StackId match = outermost_matches.get(stack.id, [&](StackId outer, StackId callee) {
      return outer == StackId::empty && is_match(callee) ? callee : outer;
    });
    if (match == StackId::empty || (only_self && !is_match(stack.id))) continue;
    std::ranges::copy(stack.by_run, std::back_inserter(by_path[path_through(match, stack.id)].by_run));
  }
  const std::vector<double> weights = runs_.weight_of_each(in_seconds);
  std::vector<CallPath> paths;
  for (const auto& [text, merged] : by_path) {
    const auto [now, before] = means_of(merged, weights, in_seconds);
    paths.push_back({text, now, before});
  }
  return paths;
}

FrameText Tally::hottest_of(const std::map<FrameId, Value>& costs) const {
  const auto rank = [&](const auto& entry) {
    const FrameText frame = profile_.symbols.frame(entry.first);
    return std::tuple(!frame.file.empty(), entry.second, frame.file, frame.line, frame.name);
  };
  return costs.empty() ? FrameText{}
                       : profile_.symbols.frame(std::ranges::max_element(costs, {}, rank)->first);
}

std::vector<FunctionChange> Tally::largest_growth(std::size_t most) const {
  std::map<std::string_view, std::pair<FunctionChange, std::map<FrameId, Value>>> functions;
  const std::vector<double> weights = runs_.weight_of_each(false);
  for (const Stack& stack : stacks_) {
    if (stack.id == StackId::empty) continue;
    const FrameId leaf = profile_.stacks.key(stack.id);
    auto& [change, frames] = functions[profile_.symbols.frame(leaf).name];
    const auto [now, before] = means_of(stack, weights, false);
    change.now += now;
    change.before += before;
    for (const auto& [run, amount] : stack.by_run)
      frames[leaf] += runs_.is_baseline(run) ? Value{} : amount.value;
  }
  std::vector<FunctionChange> changes;
  for (const auto& [name, function] : functions) {
    const auto& [change, frames] = function;
    if (change.now > change.before * (1 + 1e-9))
      changes.push_back({name, hottest_of(frames), change.now, change.before});
  }
  std::ranges::stable_sort(changes, std::greater(), [](const FunctionChange& change) {
    return static_cast<float>(change.now - change.before);
  });
  changes.resize(std::min(most, changes.size()));
  return changes;
}

FrameText Tally::place_of(const Test& is_match) const {
  std::map<FrameId, Value> costs;
  StackMap<StackId> innermost_matches(profile_, StackId::empty);
  for (const Stack& stack : stacks_) {
    const StackId match = innermost_matches.get(
        stack.id, [&](StackId outer, StackId callee) { return is_match(callee) ? callee : outer; });
    for (const auto& [run, amount] : stack.by_run) {
      if (match != StackId::empty && !runs_.is_baseline(run))
        costs[profile_.stacks.key(match)] += amount.value;
    }
  }
  return hottest_of(costs);
}

}  // namespace stackpipe::budget
