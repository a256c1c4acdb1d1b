#include "core/model/profile_tables.hpp"

#include <algorithm>

namespace stackpipe {

bool ProfileTables::has_baseline() const { return std::ranges::any_of(sources, &Source::is_baseline); }

bool ProfileTables::is_call_log() const { return std::ranges::all_of(sources, &Source::is_call_log); }

bool ProfileTables::has_calls() const { return std::ranges::all_of(sources, &Source::has_calls); }

bool ProfileTables::is_incomplete() const { return std::ranges::any_of(sources, &Source::is_incomplete); }

bool ProfileTables::has_estimated_stacks() const {
  return std::ranges::any_of(sources, &Source::has_estimated_stacks);
}

std::optional<std::size_t> ProfileTables::calls_metric() const {
  const auto found = std::ranges::find(metrics, Metric::calls());
  if (found == metrics.end() || !has_estimated_stacks()) return std::nullopt;
  return static_cast<std::size_t>(found - metrics.begin());
}

Time ProfileTables::earliest() const {
  Time time = INT64_MAX;
  for (const Source& source : sources) time = std::min(time, source.earliest);
  return time;
}

bool ProfileTables::measures(const Source& source, std::size_t metric) const {
  return source.measures(metric == 0 ? default_metric : metric);
}

std::vector<Source> ProfileTables::sources_of(std::size_t metric) const {
  std::vector<Source> found;
  for (const Source& source : sources) {
    if (measures(source, metric)) found.push_back(source);
  }
  return found;
}

Counting ProfileTables::counting_of(std::size_t metric) const {
  Counting weakest = Counting::samples;
  for (const Source& source : sources) {
    if (measures(source, metric)) weakest = std::max(weakest, source.event.counting);
  }
  return weakest;
}

std::string ProfileTables::unit_of(std::size_t metric) const {
  if (metric != 0) return metrics[metric].unit.empty() ? metrics[metric].name : metrics[metric].unit;
  const Counting weakest = counting_of(0);
  if (weakest == Counting::samples) return "samples";
  return weakest == Counting::records ? "records" : "counts";
}

std::uint32_t ProfileTables::shared_depth(StackId a, StackId b) const {
  std::uint32_t shared = std::min(stacks.depth(a), stacks.depth(b));
  a = stacks.ancestor(a, shared);
  b = stacks.ancestor(b, shared);
  for (; a != b; a = stacks.parent(a), b = stacks.parent(b)) {
    if (symbols.name_id(stacks.key(a)) != symbols.name_id(stacks.key(b))) shared = stacks.depth(a) - 1;
  }
  return shared;
}

}  // namespace stackpipe
