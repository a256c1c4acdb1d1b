#include "core/write/write.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include "core/files/file.hpp"
#include "core/model/measure.hpp"
#include "core/text/units.hpp"
#include "core/write/parts.hpp"

namespace stackpipe {
namespace {

/// A gate cannot judge damaged input, as the missing records may be those that would break a limit.
void refuse_to_judge_damaged_input(const WritePlan& plan, const Report& report) {
  const auto gate =
      std::ranges::find_if(plan.writers, [](const WriterStep& writer) { return writer.type->about.is_gate; });
  if (gate == plan.writers.end() || report.damage().empty()) return;
  throw RunError(
      fmt::format("a {} cannot judge incomplete input, and {}; record it again, or mend the file\n{}",
                  gate->type->about.name, report.damage(), trim_right(summarize(report, true))));
}

/// Outputs show source names to tell inputs apart, but should not reveal the folder that holds them all.
void remove_common_folder(std::vector<Source>& sources) {
  std::optional<std::string> common;
  for (const Source& source : sources) {
    if (!source.name.starts_with('/')) continue;
    if (!common) common = source.name;
    common->erase(std::ranges::mismatch(*common, source.name).in1, common->end());
  }
  for (Source& source : sources) {
    if (common && source.name.starts_with('/')) source.name.erase(0, common->rfind('/') + 1);
  }
}

void finish_output(const WriterStep& writer, Output& output, Report& report) {
  try {
    output.finish();
  } catch (const ClosedPipe&) {
    // A broken limit must fail the run even when nobody reads the verdict.
    if (report.notes.breaches.empty()) throw;
  }
  if (!writer.type->about.has_no_file)
    report.outputs.push_back({writer.type->about.name, writer.options.text("path"), output.size()});
}

}  // namespace

Report write_outputs(const WritePlan& plan, Collection& collection, std::shared_ptr<SampleStore> samples,
                     const Notes& notes, std::deque<Output>& outputs) {
  ProfileTables& profile = collection.profile;
  Report report = collection.report;
  report.pipeline_hash = plan.pipeline_hash;
  report.notes.add_all(notes);
  refuse_to_judge_damaged_input(plan, report);
  // The sources are adapted to these writers, and put back for the next ones.
  const auto restore = [sources = profile.sources](ProfileTables* tables) { tables->sources = sources; };
  const std::unique_ptr<ProfileTables, decltype(restore)> restorer(&profile, restore);
  const bool has_lost_records = std::ranges::any_of(report.inputs, [](const Report::Input& input) {
    return input.is_cut || input.skipped > input.skipped_prose;
  });
  for (Source& source : profile.sources) source.is_incomplete = has_lost_records;
  if (!plan.needs.inputs) remove_common_folder(profile.sources);
  advise_on_profile(plan, profile, report);

  // The readers' buffers, and the indexes that only filters would use, would stay in the peak beside the
  // writers' tables. Returning them is not worth its time for a small profile.
  const bool is_large = profile.stacks.size() > 100'000;
  if (is_large && plan.filters.empty()) {
    profile.stacks.drop_index();
    profile.symbols.drop_index();
  }
  if (is_large) ::malloc_trim(0);
  run_chain(plan, collection, std::move(samples), report, outputs);

  for (std::size_t i = 0; i < plan.writers.size(); ++i) {
    const Report::Total& shown = report.totals[metric_for(plan.writers[i], profile)];
    if (shown.value.is_zero() && !plan.writers[i].needs().metrics)
      report.notes.warn("every sample has 0 of " + describe(shown.metric) +
                        "; a writer's option metric picks another");
    finish_output(plan.writers[i], outputs[i], report);
  }
  return report;
}

std::size_t metric_for(const WriterStep& writer, const ProfileTables& profile) {
  if (!writer.options.is_given("metric")) return profile.default_metric;
  const std::string& wanted = writer.options.text("metric");
  const std::optional<std::size_t> found = find_metric(profile.metrics, wanted);
  if (!found) {
    writer.options.reject(fmt::format("the input has no metric {}; {}", in_quotes(wanted),
                                      suggest(wanted, names_of(profile.metrics))),
                          "metric");
  }
  const auto clashes = [&, &unit = profile.metrics[*found].unit](const Metric& other) {
    const bool converts =
        (nanoseconds_in(unit) && nanoseconds_in(other.unit)) || (bytes_in(unit) && bytes_in(other.unit));
    return other.name == wanted && other.unit != unit && !converts;
  };
  if (std::ranges::any_of(profile.metrics, clashes))
    writer.options.reject(fmt::format("the inputs have the metric {} in different units", in_quotes(wanted)),
                          "metric");
  return *found;
}

}  // namespace stackpipe
