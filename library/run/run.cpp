#include "library/run/run.hpp"

#include "core/files/publication.hpp"
#include "core/load/load.hpp"
#include "library/checkpoint/checkpoint.hpp"
#include "library/plan/file_uses.hpp"

namespace stackpipe {

std::deque<Output> open_outputs(const Plan& plan) {
  const RunSettings& settings = plan.settings;
  const bool has_several = plan.pipeline.writers.size() > 1 || !settings.report_path.empty();
  std::deque<Output> outputs;
  for (const WriterStep& writer : plan.pipeline.writers) {
    const std::string& path = writer.options.text("path");
    if (writer.type->about.has_no_file) {
      outputs.emplace_back([](std::string_view) {});
    } else if (const auto kept = settings.memory_outputs.find(path); kept != settings.memory_outputs.end()) {
      outputs.emplace_back([text = kept->second](std::string_view bytes) { *text += bytes; }, path);
    } else {
      outputs.emplace_back(path, has_several);
    }
  }
  if (!settings.report_path.empty()) outputs.emplace_back(settings.report_path, has_several);
  return outputs;
}

Report write_and_publish(const Plan& plan, Collection& collection, std::shared_ptr<SampleStore> samples,
                         const Notes& notes, std::deque<Output>& outputs) {
  Report report = write_outputs(plan.writing(), collection, std::move(samples), notes, outputs);
  if (plan.pipeline.filters.size() < plan.given.filters.size())
    report.notes.remark("a partial result is unfiltered; the filters run when it is read");
  if (!plan.settings.report_path.empty()) (outputs.back() << to_json(report)).finish();

  Publication publication;
  for (const Output& output : outputs) output.add_to(publication);
  std::vector<std::uint64_t> fingerprints;
  for (const PlannedInput& input : plan.inputs) fingerprints.push_back(input.fingerprint);
  publication.mark_as_outputs(fingerprints);
  publication.commit();
  return report;
}

Report run_pipeline(const Pipeline& pipeline, const RunSettings& settings, const Registry& registry) {
  const Plan plan(pipeline, settings, registry);
  std::optional<Checkpoint> checkpoint;
  if (!settings.checkpoint_path.empty()) checkpoint.emplace(plan);
  // Outputs are opened first, so that a path that cannot be written costs no reading.
  std::deque<Output> outputs = open_outputs(plan);
  Collection collection(pipeline.limits);
  collection.store = plan.resources().make_store(plan.needs.is_ordered());
  if (checkpoint) checkpoint->restore(collection);
  collection.report.notes.add_all(plan.notes);
  try {
    std::function<void()> on_pause;
    if (checkpoint) on_pause = [&] { checkpoint->save_if_due(collection); };
    load_inputs(plan.loading(), collection, on_pause);
    refuse_overlapping_partials(collection.report, !settings.pieces_path.empty());
    if (checkpoint) checkpoint->save_after_reading(collection);
    finish_loading(plan.loading(), collection);
    Report report = write_and_publish(plan, collection, std::move(collection.store), {}, outputs);
    if (checkpoint) checkpoint->remove();
    return report;
  } catch (const SystemError&) {
    throw;
  } catch (const LimitError&) {
    // The run can resume once the limit is raised.
    throw;
  } catch (const std::runtime_error&) {
    // The same input and pipeline would fail again, and with any other the checkpoint is refused.
    if (checkpoint) checkpoint->remove();
    throw;
  }
}

}  // namespace stackpipe
