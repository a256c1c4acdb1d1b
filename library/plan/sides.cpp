#include <array>
#include <set>

#include "core/text/escape.hpp"
#include "library/plan/plan.hpp"

namespace stackpipe {

void refuse_without_baseline(const Pipeline& pipeline) {
  for (const WriterStep& writer : pipeline.writers) {
    if (writer.needs().baseline == Needs::Baseline::required) {
      writer.options.reject(
          writer.type->about.name +
          " is set to compare, and there is no baseline; add baseline: to the pipeline, give "
          "--baseline, or use 'stackpipe diff'");
    }
  }
}

void number_runs(const Pipeline& pipeline, std::vector<PlannedInput>& inputs) {
  const auto baseline = std::ranges::find_if(
      inputs, [&](const PlannedInput& input) { return pipeline.readers[input.reader].is_baseline; });
  std::uint64_t first = 1;
  for (const std::span<PlannedInput> side :
       {std::span(inputs.begin(), baseline), std::span(baseline, inputs.end())}) {
    for (std::size_t i = 0; i < side.size(); ++i) side[i].run = first + i * most_runs / side.size();
    first += most_runs;
  }
}

void check_sides_differ(const Plan& plan, Notes& notes) {
  std::array<std::set<std::uint64_t>, 2> sides;
  const PlannedInput* shared = nullptr;
  for (const PlannedInput& input : plan.inputs) {
    const bool is_baseline = plan.pipeline.readers[input.reader].is_baseline;
    if (input.fingerprint == 0) continue;
    sides.at(is_baseline ? 1 : 0).insert(input.fingerprint);
    if (is_baseline && shared == nullptr && sides[0].contains(input.fingerprint)) shared = &input;
  }
  const auto filters_one_side = [](const FilterStep& filter) {
    return filter.options.is_declared("side") && filter.options.text("side") != "both";
  };
  if (shared == nullptr || std::ranges::any_of(plan.pipeline.filters, filters_one_side)) return;
  const std::string cause = printable(shared->path) + " is in both the profile and its baseline";
  if (sides[0] == sides[1]) return notes.warn(cause);
  plan.pipeline.readers[shared->reader].options.reject(
      cause + ", which would hide a change; leave it out of one", "path");
}

}  // namespace stackpipe
