#include "writers/budget/tally.hpp"

#include "core/text/escape.hpp"

namespace stackpipe::budget {

Tally::Tally(const WriterContext& context)
    : profile_(context.profile),
      runs_(context, profile_.has_baseline() || context.options.is_given("compare")) {
  for (const Options& rule : context.options.records("rules"))
    rules_.push_back({rule, FrameMatcher(rule, profile_), SelfCosts(profile_)});
}

void Tally::add(const Sample& sample) {
  const std::optional<std::size_t> run = runs_.add(sample);
  if (!run) return;
  const Amount amount = runs_.amount_in(sample);
  const bool is_before = runs_.is_baseline(*run);
  bool is_matched = false;
  for (Rule& rule : rules_) {
    if (!rule.matcher.matches_any(sample.stack)) {
      if (rule.options.is_given("increase")) rule.others.add(sample.stack, *run, amount);
      continue;
    }
    is_matched = true;
    (is_before ? rule.total_before : rule.total) += amount;
    rule.total_by_run[*run] += amount;
    rule.has_matched = rule.has_matched || !is_before;
    if (!is_before && rule.matcher.matches_leaf(sample.stack)) rule.self += amount;
  }
  if (!is_matched) return;
  StackAmounts& own = matched_stacks_[sample.stack];
  (is_before ? own.before : own.now) += amount;
}

std::string Tally::path_through(StackId match, StackId stack) const {
  const auto& stacks = profile_.stacks;
  const auto name_at = [&](StackId at) { return printable(profile_.symbols.frame(stacks.key(at)).name); };
  std::string path = stacks.parent(match) == StackId::empty ? "" : name_at(stacks.parent(match)) + " > ";
  path += name_at(match);
  if (match == stack) return path;
  return path + (stacks.parent(stack) == match ? " > " : " > ... > ") + name_at(stack);
}

std::vector<CallPath> Tally::paths_of(Rule& rule, bool only_self, bool in_seconds) const {
  // Paths are merged by name, because lines and modules differ between versions.
  std::map<std::string, StackAmounts> by_path;
  for (const auto& [stack, amounts] : matched_stacks_) {
    if (!(only_self ? rule.matcher.matches_leaf(stack) : rule.matcher.matches_any(stack))) continue;
    StackId outermost = stack;
    while (rule.matcher.matches_any(profile_.stacks.parent(outermost)))
      outermost = profile_.stacks.parent(outermost);
    StackAmounts& sum = by_path[path_through(outermost, stack)];
    sum.now += amounts.now;
    sum.before += amounts.before;
  }
  const Runs::Weights weights = runs_.weights(in_seconds);
  std::vector<CallPath> paths;
  paths.reserve(by_path.size());
  for (const auto& [text, sum] : by_path) {
    paths.push_back({text, sum.now.in(in_seconds).to_double() * weights.now,
                     sum.before.in(in_seconds).to_double() * weights.before});
  }
  return paths;
}

}  // namespace stackpipe::budget
