#include "core/engine/sides.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "core/io/paths.hpp"
#include "core/partial/partial.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe {

void refuse_without_baseline(const Pipeline& pipeline) {
  for (const WriterStep& writer : pipeline.writers) {
    if (writer.needs().baseline) {
      writer.options.reject(
          writer.type->about.name +
          " is set to compare, and there is no baseline; add baseline: to the pipeline, give "
          "--baseline, or use 'stackpipe diff'");
    }
  }
}

void check_runs_differ(const Plan& plan, Notes& notes) {
  std::map<std::string, bool> sides;
  for (const PlannedInput& input : plan.inputs) {
    if (!input.size || input.range) continue;
    const ReaderStep& reader = plan.pipeline.readers[input.reader];
    const auto [side, is_new] =
        sides.try_emplace(file_identity(input.path, Stream::input), reader.is_baseline);
    if (is_new) continue;
    if (std::exchange(side->second, reader.is_baseline) == reader.is_baseline)
      reader.options.reject(printable(input.path) + " is named twice, and each input is to be one run",
                            "path");
    notes.warn(printable(input.path) + " is a run of both the profile and its baseline");
  }
}

/// A source that has lost its own name bears that of the partial result.
void require_separate_runs(const std::string& name, const Contents& contents) {
  if (contents.history && contents.history->report.inputs.size() > 1 &&
      std::ranges::count(contents.sources, name, &Source::name) > 0)
    throw UsageError(printable(name) +
                     " is a partial result that has merged its inputs, and this pipeline compares them as "
                     "runs; give the inputs themselves");
}

void check_own_baseline(const std::string& name, bool has_own, const Plan& plan, const Profile& profile) {
  const bool has_other = plan.pipeline.readers.back().is_baseline;
  if (!has_own && !has_other) refuse_without_baseline(plan.pipeline);
  if (has_own && (has_other || !plan.settings.partial_path.empty()))
    throw UsageError(printable(name) +
                     " is a comparison already, and so can be no side of another, nor a partial result");
  if (!has_other && !profile.sources.empty() && profile.has_baseline() != has_own)
    throw MergeError(printable(name) + (has_own ? " is a comparison, and the inputs before it are not"
                                                : " is no comparison, and the inputs before it are"));
}

void check_same_period(const Source& baseline, const Source& profile, Notes& notes) {
  const bool are_stated =
      baseline.period_origin == PeriodOrigin::stated && profile.period_origin == PeriodOrigin::stated;
  if (!are_stated || baseline.period == profile.period) return;
  notes.warn(
      fmt::format("a sample is {} in the baseline and {} in the profile, so their counts do not compare; "
                  "normalize compares shares",
                  format_duration(static_cast<double>(baseline.period)),
                  format_duration(static_cast<double>(profile.period))));
}

}  // namespace stackpipe
