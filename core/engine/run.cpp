#include "core/engine/run.hpp"

#include <optional>

#include "core/engine/collector.hpp"
#include "core/engine/delivery.hpp"

namespace stackpipe {
namespace {

void report_totals(Collection& collection) {
  const Profile& profile = collection.profile;
  Report& report = collection.report;
  for (std::size_t i = 0; i < profile.metrics.size(); ++i) {
    report.totals.push_back({profile.metrics[i], profile.unit_of(i), collection.totals[i]});
  }
  report.default_metric = profile.default_metric;
  std::set<TrackId> tracks;
  for (const ThreadId thread : collection.threads) tracks.insert(profile.symbols.track(thread));
  report.threads = tracks.size();
}

}  // namespace

Report run_pipeline(const Pipeline& pipeline, const RunSettings& settings, const Registry& registry) {
  const Plan plan(pipeline, settings, registry);

  // Opened first, so that a path that cannot be written costs no reading.
  std::deque<Output> outputs;
  const bool has_several = pipeline.writers.size() > 1 || !settings.report_path.empty();
  for (const WriterStep& writer : pipeline.writers)
    outputs.emplace_back(writer.options.text("path"), has_several);
  if (!settings.report_path.empty()) outputs.emplace_back(settings.report_path, has_several);

  Collection collection;
  collection.store = plan.make_store(plan.needs.order);
  collect(plan, collection);
  report_totals(collection);
  deliver(plan, collection, outputs);

  Report& report = collection.report;
  for (std::size_t i = 0; i < pipeline.writers.size(); ++i) {
    const WriterStep& writer = pipeline.writers[i];
    const Report::Total& shown = report.totals[metric_for(writer, collection.profile)];
    if (shown.value.is_zero()) {
      report.notes.warn("every sample has 0 of " + describe(shown.metric) +
                        "; a writer's option metric picks another");
    }
    outputs[i].finish();
    report.outputs.push_back({writer.type->about.name, writer.options.text("path"), outputs[i].size()});
  }
  if (!settings.report_path.empty()) (outputs.back() << to_json(report)).finish();
  for (Output& output : outputs) output.publish();
  return std::move(report);
}

}  // namespace stackpipe
