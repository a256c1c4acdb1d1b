#include "writers/budget/tally.hpp"

#include <algorithm>
#include <map>

#include "core/text/escape.hpp"

namespace stackpipe::budget {

Tally::Tally(const WriterContext& context)
    : profile_(context.profile),
      metric_(context.metric),
      clock_(context.profile, context.metric),
      has_baseline_(context.profile.has_baseline()) {
  // An input has a source for each of its events.
  std::map<std::pair<bool, std::string_view>, std::size_t> places;
  for (const Source& source : profile_.sources) {
    std::optional<std::size_t>& run = run_of_source_.emplace_back();
    if (!profile_.measures(source, metric_)) continue;
    const auto [place, is_new] = places.try_emplace({source.is_baseline, source.name}, runs_.size());
    if (is_new) runs_.push_back({source.name, source.is_baseline});
    run = place->second;
  }
  for (const Options& rule : context.options.records("rules")) {
    rules_.push_back({rule, FrameMatcher(rule, profile_)});
    rules_.back().total_by_run.resize(runs_.size());
  }
}

void Tally::add(const Sample& sample) {
  const std::optional<std::size_t> run =
      run_of_source_[index_of(profile_.symbols.thread(sample.thread).source)];
  if (sample.is_absent || !run) return;
  const Amount amount{sample.value(metric_), clock_.seconds_in(sample)};
  const bool is_before = runs_[*run].is_baseline;
  runs_[*run].whole += amount;
  bool is_matched = false;
  for (Rule& rule : rules_) {
    if (!rule.matcher.matches_any(sample.stack)) continue;
    is_matched = true;
    (is_before ? rule.total_before : rule.total) += amount;
    rule.total_by_run[*run] += amount;
    rule.has_matched = rule.has_matched || !is_before;
    if (!is_before && rule.matcher.matches_leaf(sample.stack)) rule.self += amount;
  }
  if (!is_matched || !has_baseline_) return;
  StackAmounts& own = matched_stacks_[sample.stack];
  (is_before ? own.before : own.now) += amount;
}

std::size_t Tally::run_count(bool of_baseline) const {
  return static_cast<std::size_t>(std::ranges::count(runs_, of_baseline, &Run::is_baseline));
}

Amount Tally::whole(bool of_baseline) const {
  Amount sum;
  for (const Run& run : runs_) {
    if (run.is_baseline == of_baseline) sum += run.whole;
  }
  return sum;
}

std::string Tally::path_to(StackId stack, FrameMatcher& matcher) const {
  const auto& stacks = profile_.stacks;
  const auto name_at = [&](StackId at) { return printable(profile_.symbols.frame(stacks.key(at)).name); };
  StackId match = stack;
  while (matcher.matches_any(stacks.parent(match))) match = stacks.parent(match);
  std::string path = stacks.parent(match) == StackId::empty ? "" : name_at(stacks.parent(match)) + " > ";
  path += name_at(match);
  if (match == stack) return path;
  return path + (stacks.parent(stack) == match ? " > " : " > ... > ") + name_at(stack);
}

std::vector<std::pair<double, std::string>> Tally::paths_that_grew(Rule& rule, Weights weights,
                                                                   bool in_seconds) const {
  // By name, as lines and modules differ between versions.
  std::map<std::string, StackAmounts> by_path;
  for (const auto& [stack, amounts] : matched_stacks_) {
    if (!rule.matcher.matches_any(stack)) continue;
    StackAmounts& sum = by_path[path_to(stack, rule.matcher)];
    sum.now += amounts.now;
    sum.before += amounts.before;
  }
  std::vector<std::pair<double, std::string>> grown;
  for (const auto& [path, sum] : by_path) {
    const double now = sum.now.in(in_seconds).to_double() * weights.now;
    const double growth = now - sum.before.in(in_seconds).to_double() * weights.before;
    constexpr double rounding_error = 1e-9;
    if (growth > now * rounding_error) grown.emplace_back(growth, path);
  }
  std::ranges::stable_sort(grown, [](const auto& a, const auto& b) { return a.first > b.first; });
  grown.resize(std::min<std::size_t>(grown.size(), 3));
  return grown;
}

}  // namespace stackpipe::budget
