#include "library/profile/loaded_profile.hpp"

#include "core/load/load.hpp"
#include "library/plan/file_uses.hpp"
#include "library/run/run.hpp"

namespace stackpipe {

LoadedProfile::LoadedProfile(std::shared_ptr<const Session> session, Pipeline readers, bool keeps_times,
                             const Control& control)
    : session_(std::move(session)),
      readers_(std::move(readers)),
      keeps_times_(keeps_times),
      collection_(readers_.limits) {
  RunSettings settings = session_->settings;
  settings.on_progress = watch_with(control);
  readers_.writers.clear();
  const Plan plan(readers_, settings, session_->registry);
  LoadPlan loading = plan.loading();
  loading.needs = everything();
  loading.stores_zero_samples = true;
  loading.merges_threads = false;
  // The sides of a comparison have passed their own readers' thresholds.
  loading.checks_thresholds = !readers_.readers.back().is_baseline;
  loading.on_admitted = [&](const std::string& name, const Contents& contents, Collection& /*collection*/) {
    opened_.push_back({name, contents});
  };
  collection_.store = plan.resources().make_store(keeps_times_);
  collection_.report.notes = plan.notes;
  load_inputs(loading, collection_);
  finish_loading(loading, collection_);
  refuse_overlapping_partials(collection_.report, false);
  samples_ = std::move(collection_.store);
  if (!keeps_times_) sums_ = samples_;
  inputs_ = plan.inputs;
}

Needs LoadedProfile::everything() const {
  return {.order = keeps_times_ ? Order::global : Order::calls,
          .labels = WantedLabels::all(),
          .runs = Needs::Runs::apart,
          .inputs = true,
          .metrics = true,
          .squares = true,
          .addresses = Needs::Addresses::kept,
          .lines = true};
}

Pipeline LoadedProfile::pipeline_for(const Conversion& conversion) const {
  Pipeline pipeline =
      conversion_pipeline(conversion, {.permissions = session_->overrides.permissions}, session_->registry);
  pipeline.readers = readers_.readers;
  pipeline.limits = readers_.limits;
  return pipeline;
}

std::shared_ptr<SampleStore> LoadedProfile::samples_for(const Plan& plan) {
  if (plan.needs.is_ordered() && !keeps_times_)
    throw UsageError("a filter or the writer needs samples in time order; load the profile with keep_times");
  if (plan.needs.is_ordered()) return samples_;
  if (!sums_) {
    std::shared_ptr<SampleStore> sums = plan.resources().make_store(false);
    std::uint64_t done = 0;
    samples_->replay([&](const Sample& sample) {
      sums->add(sample);
      if (++done % 4096 == 0)
        plan.settings.on_progress({Progress::Phase::writing, done, collection_.records});
    });
    sums_ = std::move(sums);
  }
  return sums_;
}

Report LoadedProfile::write(const Pipeline& pipeline, const Control& control, std::string* text, bool force) {
  const std::scoped_lock lock(mutex_);
  RunSettings settings = session_->settings;
  settings.replaces_recordings = force;
  settings.on_progress = watch_with(control);
  if (text != nullptr) settings.memory_outputs["-"] = text;
  const Plan plan(pipeline, settings, session_->registry, &inputs_);
  Notes notes;
  for (const auto& [name, contents] : opened_) check_fitness(name, contents, plan, notes);
  std::deque<Output> outputs = open_outputs(plan);
  return write_and_publish(plan, collection_, samples_for(plan), notes, outputs);
}

Report LoadedProfile::query(const Conversion& conversion, const std::optional<Needs>& needs, MakeWriter make,
                            const Control& control) {
  Pipeline pipeline = pipeline_for(conversion);
  WriterType own = *pipeline.writers[0].type;
  own.make = std::move(make);
  if (needs) own.needs = always(*needs);
  pipeline.writers[0].type = &own;
  std::string nothing;
  return write(pipeline, control, &nothing);
}

}  // namespace stackpipe
