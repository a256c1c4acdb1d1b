#include "core/engine/plan.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "core/engine/cores.hpp"
#include "core/io/paths.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

void add_needs(Needs& all, const Needs& more) {
  all.order = std::max(all.order, more.order);
  all.neighbours = all.neighbours || more.neighbours;
  all.timeline = all.timeline || more.timeline;
  all.sample_counts = all.sample_counts || more.sample_counts;
}

void fill_in_defaults(RunSettings& settings) {
  if (settings.jobs == 0) settings.jobs = usable_cores();
  if (std::error_code ignored;
      !settings.temp_dir.empty() && !std::filesystem::is_directory(settings.temp_dir, ignored)) {
    throw UsageError(fmt::format("--temp-dir {}: there is no such folder", printable(settings.temp_dir)));
  }
  if (settings.temp_dir.empty()) {
    const char* const chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): no worker runs yet.
    settings.temp_dir = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  }
}

/// Who uses each file, so that nothing is written over something else that the run needs.
class FileUses {
 public:
  void read(const std::string& path, std::string_view role) {
    uses_.try_emplace(file_identity(path, Stream::input), role);
  }

  /// Returns a complaint, or nothing.
  std::string write(const std::string& path, std::string_view role) {
    const std::string identity = file_identity(path, Stream::output);
    const auto [use, is_first] = uses_.try_emplace(identity, role);
    if (is_first || identity.empty()) return {};
    return fmt::format("{} is {} as well", path == "-" ? "standard output" : printable(path), use->second);
  }

 private:
  std::map<std::string, std::string> uses_;
};

void check_file_uses(const Plan& plan) {
  FileUses uses;
  bool reads_standard_input = plan.pipeline.file == "-";
  if (!plan.pipeline.file.empty()) uses.read(plan.pipeline.file, "the pipeline");
  for (const Plan::Input& input : plan.inputs) {
    uses.read(input.path, "an input");
    if (input.path == "-" && std::exchange(reads_standard_input, true)) {
      plan.pipeline.readers[input.reader].options.reject("standard input can be read only once", "path");
    }
  }
  for (const WriterStep& writer : plan.pipeline.writers) {
    const std::string clash = uses.write(writer.options.text("path"), "the output of another writer");
    if (!clash.empty()) writer.options.reject(clash, "path");
  }
  if (!plan.settings.report_path.empty()) {
    const std::string clash = uses.write(plan.settings.report_path, "the report");
    if (!clash.empty()) throw UsageError("--report: " + clash);
  }
}

}  // namespace

Plan::Plan(const Pipeline& pipeline, RunSettings settings, const Registry& registry)
    : pipeline(pipeline), settings(std::move(settings)), registry(registry) {
  fill_in_defaults(this->settings);
  for (std::size_t reader = 0; reader < pipeline.readers.size(); ++reader) {
    for (const std::string& pattern : pipeline.readers[reader].options.list("path")) {
      for (std::string& path : find_inputs(pattern)) inputs.push_back({std::move(path), reader});
    }
  }
  check_file_uses(*this);

  const auto add_filters = [&](const std::vector<FilterStep>& filters) {
    for (const FilterStep& filter : filters) {
      add_needs(needs, filter.type->needs);
      if (filter.type->needs.neighbours && time_filter == nullptr) time_filter = &filter;
    }
  };
  add_filters(pipeline.filters);
  for (const WriterStep& writer : pipeline.writers) {
    add_filters(writer.filters);
    add_needs(needs, writer.type->needs(writer.options));
  }
}

std::unique_ptr<SampleStore> Plan::make_store(Order order, Spool::Opener open) const {
  if (!open) open = [folder = settings.temp_dir] { return File::temporary(folder); };
  return order == Order::any ? make_summed_store(std::move(open), settings.sums_held)
                             : make_sorted_store(std::move(open), settings.samples_held);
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
