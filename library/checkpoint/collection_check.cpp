#include "library/checkpoint/collection_codec.hpp"

namespace stackpipe {

void check_collection(const Collection& collection, const Plan& plan) {
  const ProfileTables& profile = collection.profile;
  const Collection::Position& position = collection.position;
  Decoder::require(profile.default_metric < profile.metrics.size() &&
                   profile.metrics[0] == Metric::samples());
  Decoder::require(collection.totals.size() == profile.metrics.size() &&
                   collection.other_event_samples.size() <= profile.metrics.size());
  for (const Weighing& weighing : collection.weighings)
    Decoder::require(std::max(weighing.default_metric, weighing.main_metric) < profile.metrics.size());
  for (const Source& source : profile.sources) Decoder::require(source.is_sound(profile.metrics.size()));
  for (const SourceId source : position.sources) Decoder::require(index_of(source) < profile.sources.size());

  const bool is_over = position.input == plan.inputs.size();
  Decoder::require(position.input <= plan.inputs.size() && (position.is_entered || position.sources.empty()));
  Decoder::require(!position.is_entered || (!is_over && !collection.report.inputs.empty()));
  if (is_over && plan.settings.partial_path.empty())
    Decoder::require(!profile.sources.empty() && !collection.report.inputs.empty());
}

SampleStore::Visit sample_check(const Collection& collection, const Plan& plan) {
  std::vector<Value> totals = collection.totals;
  for (const Value samples : collection.other_event_samples) totals[0] += samples;
  return [&profile = collection.profile, left = totals,
          only_sums = plan.needs.order == Order::any](const Sample& sample) mutable {
    Decoder::require(index_of(sample.stack) < profile.stacks.size() && sample.period >= 0);
    Decoder::require(profile.symbols.has(sample.thread) && profile.symbols.has(sample.labels));
    Decoder::require(index_of(profile.symbols.thread(sample.thread).source) < profile.sources.size());
    Decoder::require(profile.source_of(sample.thread).is_call_log ? sample.is_call_log || only_sums
                                                                  : !sample.is_call_log);
    Decoder::require(!sample.values.empty() && sample.values.size() <= left.size());
    for (std::size_t i = 0; i < sample.values.size(); ++i) {
      Decoder::require(sample.values[i] <= left[i]);
      left[i] -= sample.values[i];
    }
  };
}

}  // namespace stackpipe
