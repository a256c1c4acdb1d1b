#include "library/plan/plan.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "core/files/paths.hpp"
#include "core/files/temporary_folder.hpp"
#include "core/text/escape.hpp"
#include "core/threads/ordered_workers.hpp"
#include "library/plan/file_uses.hpp"
#include "library/plan/trust.hpp"
#include "pipeline/recipe.hpp"

namespace stackpipe {
namespace {

void fill_in_defaults(RunSettings& settings) {
  if (settings.jobs == 0) settings.jobs = usable_cores();
  if (std::error_code ignored;
      !settings.temp_dir.empty() && !std::filesystem::is_directory(settings.temp_dir, ignored)) {
    throw UsageError(fmt::format("--temp-dir {}: there is no such folder", printable(settings.temp_dir)));
  }
  if (settings.temp_dir.empty()) settings.temp_dir = usual_temporary_folder();
}

void check_file_uses(const Plan& plan) {
  FileUses uses;
  const std::vector<std::string>& files = plan.pipeline.files;
  bool reads_standard_input = !files.empty() && files.back() == "-";
  for (const PlannedInput& input : plan.inputs) {
    if (input.bytes) continue;
    uses.read(input.path, "an input");
    const ReaderStep& reader = plan.pipeline.readers[input.reader];
    if (input.path == "-" && !reader.needs_no_input() && std::exchange(reads_standard_input, true)) {
      reader.options.reject("standard input can be read only once", "path");
    }
  }
  for (const LoadedPlugin& plugin : plan.registry.plugins()) uses.read(plugin.path, "a plugin");
  uses.write(plan.pipeline, plan.settings);
}

void refuse_unused_paths(const Pipeline& pipeline) {
  const auto check = [](const auto& steps) {
    for (const auto& step : steps) {
      if (step.type->about.has_no_file && step.options.is_given("path"))
        step.options.reject(step.type->about.name + " uses no file, and so takes no path", "path");
    }
  };
  check(pipeline.readers);
  check(pipeline.writers);
}

Needs needs_of(const Pipeline& pipeline) {
  Needs needs;
  pipeline.for_each_step([&]<typename Own>(const Own& step) {
    if constexpr (!std::is_same_v<Own, ReaderStep>) needs.add(step.needs());
  });
  if (needs.runs != Needs::Runs::merged && pipeline.readers.back().is_baseline)
    needs.add({.runs = Needs::Runs::apart, .squares = true});
  return needs;
}

std::vector<PlannedInput> find_inputs_of(const Pipeline& pipeline, const RunSettings& settings,
                                         Notes& notes) {
  if (!settings.pieces_path.empty()) return read_pieces(settings.pieces_path, pipeline);
  std::vector<PlannedInput> inputs = list_inputs(pipeline, settings.memory_inputs, notes);
  leave_out_own_outputs(inputs, files_written(pipeline, settings), notes);
  leave_out_repeats(inputs, notes);
  number_runs(pipeline, inputs);
  return inputs;
}

bool uses_zero_samples(const Plan& plan) {
  const auto may_use_them = [](const WriterStep& writer) {
    return !writer.filters.empty() || writer.options.is_given("metric");
  };
  return plan.needs.order != Order::any || plan.needs.metrics || plan.needs.runs != Needs::Runs::merged ||
         !plan.pipeline.filters.empty() || std::ranges::any_of(plan.pipeline.writers, may_use_them);
}

bool merges_threads(const Pipeline& pipeline) {
  return pipeline.filters.empty() && std::ranges::all_of(pipeline.writers, [](const WriterStep& writer) {
           return writer.filters.empty() && writer.type->merges_threads &&
                  writer.type->merges_threads(writer.options);
         });
}

ProgressSink progress_sink(const RunSettings& settings, Progress::Phase phase) {
  if (!settings.on_progress) return {};
  return [&settings, phase](std::uint64_t done, std::uint64_t total) {
    settings.on_progress({phase, done, total});
  };
}

}  // namespace

void require_summable(const Pipeline& pipeline) {
  const auto check = [](const auto& step, const std::string& advice = "") {
    if (!step.needs().is_ordered()) return;
    step.options.reject(step.type->about.name +
                        " needs samples in time order, and a partial result has only their sums; " +
                        (advice.empty() ? "run it on one machine, or switch it off" : advice));
  };
  for (const FilterStep& filter : pipeline.filters) check(filter);
  for (const WriterStep& writer : pipeline.writers) {
    check(writer, writer.type->advice_without_order);
    for (const FilterStep& filter : writer.filters) check(filter);
  }
}

void check_without_input(const Pipeline& pipeline) {
  if (!pipeline.readers.back().is_baseline) refuse_without_baseline(pipeline);
  FileUses uses;
  for (const ReaderStep& reader : pipeline.readers) {
    for (const std::string& path : reader.options.list("path")) {
      if (path != "-") uses.read(path, "an input");
    }
  }
  uses.write(pipeline, {});
}

Pipeline steps_to_run(Pipeline pipeline, const RunSettings& settings, const Registry& registry) {
  if (settings.partial_path.empty()) return pipeline;
  require_summable(pipeline);
  const bool has_pieces = !settings.pieces_path.empty();
  if (!has_pieces && pipeline.readers.back().is_baseline)
    throw UsageError("--partial takes no baseline; make a partial result of each side, and compare those");
  const WriterType* const type = registry.writers().find("partial");
  Options options(type->about.options, "--partial", pipeline.permissions);
  options.set("path", {settings.partial_path}, "--partial");
  if (settings.keeps_paths) options.set("keep_paths", {"true"}, "--keep-paths");
  if (has_pieces && !settings.keeps_all_labels) options.set("all_labels", {"false"}, "--pieces");
  pipeline.filters.clear();
  pipeline.writers = {{{type, options}, {}}};
  return pipeline;
}

Plan::Plan(const Pipeline& given, RunSettings settings, const Registry& registry,
           const std::vector<PlannedInput>* loaded)
    : given(given),
      settings(std::move(settings)),
      registry(given.components(registry)),
      pipeline(steps_to_run(given, this->settings, registry)),
      needs(needs_of(given)) {
  if (!this->settings.partial_path.empty()) needs.add(needs_of(pipeline));
  check_paths(pipeline, this->settings);
  refuse_programs(pipeline, this->settings);
  fill_in_defaults(this->settings);
  for (const std::string& warning : pipeline.warnings) notes.warn(warning);

  inputs = loaded != nullptr ? *loaded : find_inputs_of(pipeline, this->settings, notes);
  check_inputs(pipeline, inputs);
  refuse_unused_paths(pipeline);
  check_file_uses(*this);
  if (!this->settings.replaces_recordings) {
    for (const WrittenFile& output : files_written(pipeline, this->settings))
      refuse_to_replace_recording(output.path, output.place, inputs, registry);
  }

  const ReaderStep& last = pipeline.readers.back();
  if (!last.is_baseline && !last.type->may_hold_baseline) refuse_without_baseline(given);
  if (needs.runs == Needs::Runs::apart && this->settings.pieces_path.empty())
    check_sides_differ(*this, notes);
}

Resources Plan::resources() const {
  return {settings.jobs, settings.temp_dir, settings.chunk_size, settings.sums_held, settings.samples_held};
}

LoadPlan Plan::loading() const {
  std::vector<std::string> shown_metrics;
  for (const WriterStep& writer : given.writers) shown_metrics.push_back(writer.options.text("metric"));
  const auto check_start = [this](const PlannedInput& input, Head& head) {
    if (input.must_be_profile) require_profile(input, head, pipeline.readers[input.reader], registry);
  };
  const auto on_admitted = [this](const std::string& name, const Contents& contents, Collection& collection) {
    check_fitness(name, contents, *this, collection.report.notes);
    if (contents.has_byte_offsets && inputs.size() == 1 && !settings.checkpoint_path.empty())
      collection.report.notes.warn("--checkpoint cannot save part of " + printable(name) +
                                   ", so a run that is killed while reading it starts over");
    // All metrics are known once the last input is open, which is sooner than when it is read.
    if (collection.position.input + 1 < inputs.size()) return;
    for (const WriterStep& writer : pipeline.writers) metric_for(writer, collection.profile);
  };
  return {.registry = registry,
          .readers = pipeline.readers,
          .inputs = inputs,
          .needs = needs,
          .limits = pipeline.limits,
          .resources = resources(),
          .shown_metrics = shown_metrics,
          .strict = settings.strict,
          .accepts_bare_input = settings.accepts_bare_input,
          .stores_zero_samples = uses_zero_samples(*this),
          .merges_threads = merges_threads(pipeline),
          .checks_thresholds = settings.partial_path.empty(),
          .check_start = check_start,
          .on_admitted = on_admitted,
          .on_progress = progress_sink(settings, Progress::Phase::reading)};
}

WritePlan Plan::writing() const {
  const bool prints =
      std::ranges::any_of(files_written(pipeline, settings), is_standard_output, &WrittenFile::path);
  return {pipeline.filters,
          pipeline.writers,
          needs,
          resources(),
          hash_of(given, registry),
          progress_sink(settings, prints ? Progress::Phase::printing : Progress::Phase::writing),
          [this](const WriterStep& writer) { return recipe_for(given, writer, registry); }};
}

}  // namespace stackpipe
