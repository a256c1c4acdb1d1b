#include "core/engine/run.hpp"

#include <fmt/core.h>

#include "core/config/pipeline_hash.hpp"
#include "core/engine/checkpoint.hpp"
#include "core/engine/collector.hpp"
#include "core/engine/delivery.hpp"
#include "core/engine/unsymbolized_frames.hpp"
#include "core/io/publication.hpp"
#include "core/partial/partial.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

void report_totals(Collection& collection) {
  const Profile& profile = collection.profile;
  collection.baseline_totals.resize(profile.metrics.size());
  Report& report = collection.report;
  for (std::size_t i = 0; i < profile.metrics.size(); ++i) {
    report.totals.push_back({profile.metrics[i], profile.unit_of(i),
                             collection.totals[i] - collection.baseline_totals[i],
                             collection.baseline_totals[i]});
  }
  report.default_metric = profile.default_metric;
}

void name_other_metrics(Collection& collection) {
  const Profile& profile = collection.profile;
  std::vector<std::string> others;
  for (std::size_t i = 1; i < profile.metrics.size(); ++i) {
    if (i != profile.default_metric && !collection.totals[i].is_zero())
      others.push_back(printable(profile.metrics[i].name));
  }
  if (!others.empty())
    collection.report.notes.remark("other metrics, for --metric or a writer's metric: " +
                                   list_in_words(others, "and"));
}

/// Opened before any input is, so that a path that cannot be written costs no reading. The report's is last.
std::deque<Output> open_outputs(const Plan& plan) {
  const std::string& report_path = plan.settings.report_path;
  const bool has_several = plan.pipeline.writers.size() > 1 || !report_path.empty();
  std::deque<Output> outputs;
  if (!plan.settings.partial_path.empty()) {
    if (outputs.emplace_back(plan.settings.partial_path, has_several).terminal_columns() > 0)
      throw UsageError("--partial is binary, and would garble the terminal");
  } else {
    for (const WriterStep& writer : plan.pipeline.writers) {
      const std::string& path = writer.options.text("path");
      if (writer.type->about.has_no_file) {
        outputs.emplace_back([](std::string_view) {});
      } else if (const auto kept = plan.settings.memory_outputs.find(path);
                 kept != plan.settings.memory_outputs.end()) {
        outputs.emplace_back([text = kept->second](std::string_view bytes) { *text += bytes; }, path);
      } else {
        outputs.emplace_back(path, has_several);
      }
    }
  }
  if (!report_path.empty()) outputs.emplace_back(report_path, has_several);
  return outputs;
}

void write_partial(const Plan& plan, Collection& collection, Output& output) {
  const Report report = plan.settings.keeps_paths ? collection.report : shareable(collection.report);
  (output << partial::encode(collection.profile, *collection.store, report, plan.needs)).finish();
  collection.report.outputs.push_back({"partial", plan.settings.partial_path, output.size()});
  if (!plan.pipeline.filters.empty())
    collection.report.notes.remark("a partial result is unfiltered; the filters run when it is read");
}

/// Negative values mislead only where a writer shows their metric.
void report_negative_values(const Pipeline& pipeline, Collection& collection) {
  Report& report = collection.report;
  std::erase_if(report.tallies, [&](const auto& entry) {
    const Tally& tally = entry.first;
    if (tally.kind() != Counter::Kind::negative_values) return false;
    const bool is_shown = std::ranges::any_of(pipeline.writers, [&](const WriterStep& writer) {
      return writer.needs().all_metrics ||
             printable(collection.profile.metrics[metric_for(writer, collection.profile)].name) ==
                 tally.detail;
    });
    is_shown ? report.notes.warn(tally.in_words(entry.second))
             : report.notes.remark(tally.in_words(entry.second));
    return true;
  });
}

/// What is missing may be just what would break a limit.
void refuse_to_judge_damaged_input(const Pipeline& pipeline, const Report& report) {
  const auto gate = std::ranges::find_if(pipeline.writers,
                                         [](const WriterStep& writer) { return writer.type->about.is_gate; });
  if (gate == pipeline.writers.end() || report.damage().empty()) return;
  std::string losses = summarize(report, true);
  if (losses.ends_with('\n')) losses.pop_back();
  throw RunError(
      fmt::format("a {} cannot judge incomplete input, and {}; record it again, or mend the file\n{}",
                  gate->type->about.name, report.damage(), losses));
}

/// Outputs show these names to tell inputs apart, and should not tell where on this machine those were.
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

void run_writers(const Plan& plan, Collection& collection, std::deque<Output>& outputs) {
  refuse_to_judge_damaged_input(plan.pipeline, collection.report);
  const bool has_lost_records = std::ranges::any_of(collection.report.inputs, [](const Report::Input& input) {
    return input.is_cut || input.skipped > input.skipped_prose;
  });
  for (Source& source : collection.profile.sources) source.is_incomplete = has_lost_records;
  if (!plan.needs.inputs) remove_common_folder(collection.profile.sources);
  if (!plan.needs.symbolizes && !std::ranges::all_of(plan.pipeline.writers, [](const WriterStep& writer) {
        return writer.needs().addresses;
      }))
    warn_of_unsymbolized_frames(collection.profile, collection.report.notes);
  report_negative_values(plan.pipeline, collection);
  name_other_metrics(collection);
  deliver(plan, collection, outputs);

  const Pipeline& pipeline = plan.pipeline;
  Report& report = collection.report;
  for (std::size_t i = 0; i < pipeline.writers.size(); ++i) {
    const WriterStep& writer = pipeline.writers[i];
    const Report::Total& shown = report.totals[metric_for(writer, collection.profile)];
    if (shown.value.is_zero()) {
      report.notes.warn("every sample has 0 of " + describe(shown.metric) +
                        "; a writer's option metric picks another");
    }
    try {
      outputs[i].finish();
    } catch (const ClosedPipe&) {
      // A broken limit must fail the run even when nobody reads the verdict.
      if (report.notes.breaches.empty()) throw;
    }
    if (!writer.type->about.has_no_file)
      report.outputs.push_back({writer.type->about.name, writer.options.text("path"), outputs[i].size()});
  }
}

Report write_outputs(const Plan& plan, Collection& collection, std::deque<Output>& outputs) {
  Report& report = collection.report;
  report.pipeline_hash = hash_of(plan.pipeline, plan.registry);
  report_totals(collection);
  plan.settings.partial_path.empty() ? run_writers(plan, collection, outputs)
                                     : write_partial(plan, collection, outputs[0]);
  if (!plan.settings.report_path.empty()) (outputs.back() << to_json(report)).finish();
  Publication publication;
  for (const Output& output : outputs) output.add_to(publication);
  std::vector<std::uint64_t> fingerprints;
  for (const PlannedInput& input : plan.inputs) fingerprints.push_back(input.fingerprint);
  publication.mark_as_outputs(fingerprints);
  publication.commit();
  return std::move(report);
}

Report run_with_checkpoint(const Plan& plan) {
  Checkpoint checkpoint(plan);
  std::deque<Output> outputs = open_outputs(plan);
  Collection collection(plan.pipeline.limits);
  checkpoint.restore(collection);
  try {
    collect(plan, collection, [&] { checkpoint.save_if_due(collection); });
    checkpoint.save_after_reading(collection);
    Report report = write_outputs(plan, collection, outputs);
    checkpoint.remove();
    return report;
  } catch (const SystemError&) {
    throw;
  } catch (const LimitError&) {
    // It can go on from there once the limit is raised.
    throw;
  } catch (const std::runtime_error&) {
    // The same input and pipeline would fail again, and with any other the checkpoint is refused.
    checkpoint.remove();
    throw;
  }
}

}  // namespace

Report run_pipeline(const Pipeline& pipeline, const RunSettings& settings, const Registry& registry) {
  const Plan plan(pipeline, settings, registry);
  if (!settings.checkpoint_path.empty()) return run_with_checkpoint(plan);
  std::deque<Output> outputs = open_outputs(plan);
  Collection collection(pipeline.limits);
  collection.store = plan.make_store(plan.needs.order);
  collect(plan, collection);
  return write_outputs(plan, collection, outputs);
}

}  // namespace stackpipe
