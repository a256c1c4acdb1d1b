#include "core/engine/plan.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <utility>

#include "core/engine/cores.hpp"
#include "core/engine/double_counting.hpp"
#include "core/engine/file_uses.hpp"
#include "core/engine/recordings.hpp"
#include "core/engine/sides.hpp"
#include "core/engine/trust.hpp"
#include "core/io/paths.hpp"
#include "core/io/temporary_folder.hpp"
#include "core/text/escape.hpp"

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

}  // namespace

void require_summable(const Pipeline& pipeline) {
  const auto check = [](const auto& step, const std::string& advice = "") {
    if (step.needs().order == Order::any) return;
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

Plan::Plan(const Pipeline& pipeline, RunSettings settings, const Registry& registry)
    : pipeline(pipeline), settings(std::move(settings)), registry(pipeline.components(registry)) {
  check_paths(pipeline, this->settings);
  refuse_programs(pipeline, this->settings);
  fill_in_defaults(this->settings);
  const bool has_pieces = !this->settings.pieces_path.empty();
  if (!this->settings.partial_path.empty()) {
    require_summable(pipeline);
    if (!has_pieces && pipeline.readers.back().is_baseline)
      throw UsageError("--partial takes no baseline; make a partial result of each side, and compare those");
    needs.labels = !has_pieces || this->settings.keeps_all_labels;
    needs.squares = true;
    needs.addresses = true;
    needs.lines = true;
  }
  for (const std::string& warning : pipeline.warnings) notes.warn(warning);
  inputs = has_pieces ? this->settings.list_pieces(pipeline)
                      : list_inputs(pipeline, this->settings.memory_inputs, notes);
  const std::vector<WrittenFile> outputs = files_written(pipeline, this->settings);
  if (!has_pieces) {
    leave_out_own_outputs(inputs, outputs, notes);
    leave_out_repeats(inputs, notes);
    number_runs(pipeline, inputs);
  }
  check_inputs(pipeline, inputs);
  refuse_unused_paths(pipeline);
  check_file_uses(*this);
  if (!this->settings.replaces_recordings) {
    for (const WrittenFile& output : outputs)
      refuse_to_replace_recording(output.path, output.place, inputs, registry);
  }
  const ReaderStep& last = pipeline.readers.back();
  if (!last.is_baseline && !last.type->may_hold_baseline) refuse_without_baseline(pipeline);

  const auto add_filters = [&](const std::vector<FilterStep>& filters) {
    for (const FilterStep& filter : filters) {
      const Needs own = filter.needs();
      needs.add(own);
      if (own.sample_counts && counting_filter == nullptr) counting_filter = &filter;
      if (own.consecutive_samples && time_filter == nullptr) time_filter = &filter;
    }
  };
  add_filters(pipeline.filters);
  for (const WriterStep& writer : pipeline.writers) {
    add_filters(writer.filters);
    needs.add(writer.needs());
  }
  needs.only_sums = needs.order == Order::any && this->settings.partial_path.empty() &&
                    std::ranges::all_of(pipeline.writers,
                                        [](const WriterStep& writer) { return writer.needs().only_sums; });
  stores_zero_samples = !needs.only_sums || needs.compared_runs || !pipeline.filters.empty() ||
                        std::ranges::any_of(pipeline.writers, [](const WriterStep& writer) {
                          return !writer.filters.empty() || writer.options.is_given("metric");
                        });
  if (needs.compared_runs && last.is_baseline) needs.runs = needs.squares = true;
  if (needs.runs && !has_pieces) check_sides_differ(*this, notes);
}

std::unique_ptr<SampleStore> Plan::make_store(Order order, const std::string& spool_folder) const {
  const std::string& folder = spool_folder.empty() ? settings.temp_dir : spool_folder;
  return order == Order::any ? make_summed_store(folder, settings.sums_held)
                             : make_sorted_store(folder, settings.samples_held);
}

std::size_t metric_for(const WriterStep& writer, const Profile& profile) {
  if (!writer.options.is_given("metric")) return profile.default_metric;
  const std::string& wanted = writer.options.text("metric");
  std::vector<std::string> names;
  for (const Metric& metric : profile.metrics) names.push_back(metric.name);
  const auto found = std::find(names.begin(), names.end(), wanted);
  if (found == names.end()) {
    writer.options.reject(
        fmt::format("the input has no metric {}; {}", in_quotes(wanted), suggest(wanted, names)), "metric");
  }
  if (std::count(names.begin(), names.end(), wanted) > 1) {
    writer.options.reject(fmt::format("the inputs have the metric {} in different units", in_quotes(wanted)),
                          "metric");
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace stackpipe
