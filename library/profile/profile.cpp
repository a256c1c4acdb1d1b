#include <stackpipe/profile.hpp>

#include "library/profile/loaded_profile.hpp"
#include "writers/top/report.hpp"

namespace stackpipe {
namespace {

Needs all_sums() {
  return {.baseline = Needs::Baseline::compared, .metrics = true, .addresses = Needs::Addresses::kept};
}

/// A writer that hands each sample to a function.
class CallbackWriter final : public Writer {
 public:
  explicit CallbackWriter(SampleStore::Visit visit) : visit_(std::move(visit)) {}
  void write(const Sample& sample) override { visit_(sample); }
  void finish() override {}

 private:
  SampleStore::Visit visit_;
};

/// Gives samples their public form.
class SampleViewer {
 public:
  SampleViewer(const ProfileTables& tables, const std::function<void(const Profile::Sample&)>& visit)
      : tables_(tables), visit_(visit) {}

  void operator()(const Sample& sample) {
    if (sample.is_gap) return;
    tables_.stacks.path(sample.stack, path_);
    frames_.clear();
    for (const FrameId id : path_) {
      const FrameText frame = tables_.symbols.frame(id);
      frames_.push_back({frame.name, frame.module, frame.file, frame.line, frame.inlined});
    }
    values_.clear();
    for (std::size_t metric = 0; metric < tables_.metrics.size(); ++metric)
      values_.push_back(sample.value(metric).to_double());
    labels_.clear();
    for (const auto& [key, text] : tables_.symbols.labels(sample.labels)) {
      const std::optional<LabelNumber> parsed = LabelNumber::parse(text);
      labels_.push_back({key, text, parsed ? std::optional(parsed->number) : std::nullopt,
                         std::string(parsed ? parsed->unit : "")});
    }
    const ThreadText thread = tables_.symbols.thread(sample.thread);
    const Source& source = tables_.source_of(sample.thread);
    const auto if_known = [](std::int64_t id) { return id == unknown_id ? std::nullopt : std::optional(id); };
    visit_({.stack = frames_,
            .is_truncated = !frames_.empty() && frames_.front().name == truncated_name,
            .values = values_,
            .labels = labels_,
            .time = has_times && source.timing == Timing::clock ? std::optional(sample.time) : std::nullopt,
            .period = has_times ? sample.period : source.event.period,
            .is_wait = sample.is_wait,
            .thread = thread.name,
            .pid = if_known(thread.pid),
            .tid = if_known(thread.tid),
            .event = source.event.name,
            .input = source.name});
  }

  bool has_times = true;

 private:
  const ProfileTables& tables_;
  const std::function<void(const Profile::Sample&)>& visit_;
  std::vector<FrameId> path_;
  std::vector<Profile::Frame> frames_;
  std::vector<double> values_;
  std::vector<Profile::Label> labels_;
};

/// Ranks functions as the writer `top` does, and keeps the rows in place of printing them.
class RowCollector final : public Writer {
 public:
  RowCollector(const WriterContext& context, std::vector<Profile::Row>& rows)
      : context_(context),
        totals_(context, {granularity_in(context.options), context.options.flag("by_thread")}),
        rows_(rows) {}

  void write(const Sample& sample) override { totals_.add(sample); }

  void finish() override {
    const top::Ranking ranking = top::rank_functions(totals_, context_);
    const Runs::Weights weights = totals_.runs().weights();
    for (const top::Function* row : ranking.rows) {
      rows_.push_back({std::string(row->name.name), std::string(row->name.file), row->name.line,
                       std::string(row->thread()), weights.of_now(row->now.self().value).to_double(),
                       weights.of_now(row->now.total().value).to_double(),
                       weights.of_before(row->before().self().value).to_double(),
                       weights.of_before(row->before().total().value).to_double(), row->now.calls});
    }
  }

 private:
  WriterContext context_;
  top::FunctionTotals totals_;
  std::vector<Profile::Row>& rows_;
};

/// Adds up each metric on each side, as the summary of a run does before the filters.
std::unique_ptr<Writer> total_counter(const ProfileTables& tables, std::vector<Report::Total>& totals) {
  for (Report::Total& total : totals) total.value = total.in_baseline = {};
  return std::make_unique<CallbackWriter>([&](const Sample& sample) {
    const Source& source = tables.source_of(sample.thread);
    for (std::size_t metric = tables.measures(source, 0) ? 0 : 1; metric < sample.values.size(); ++metric)
      (source.is_baseline ? totals[metric].in_baseline : totals[metric].value) += sample.values[metric];
  });
}

}  // namespace

Profile load(const std::vector<std::string>& paths, const LoadOptions& options) {
  return with_public_errors([&] {
    if (paths.empty()) throw UsageError("there is no path to load");
    const auto session = std::make_shared<const Session>(
        RunOptions{.inputs = paths,
                   .settings = options.settings,
                   .plugins = options.plugins,
                   .jobs = options.jobs,
                   .strict = options.strict,
                   .allow_exec = options.allow_exec,
                   .temp_dir = options.temp_dir,
                   .symbol_path = options.symbol_path,
                   .debuginfod = options.debuginfod},
        InProcess{.plugins = options.linked_plugins, .inputs = options.bytes});
    return Profile(std::make_shared<LoadedProfile>(
        session, conversion_pipeline({.from = options.reader}, session->overrides, session->registry),
        options.keep_times, options.control));
  });
}

Profile Profile::filter(const std::string& component) const {
  Profile filtered = *this;
  filtered.filters_.push_back(component);
  with_public_errors([&] { return loaded_->pipeline_for({.filters = {component}}); });
  return filtered;
}

Profile Profile::compared_with(const Profile& baseline, const Control& control) const {
  return with_public_errors([&] {
    return Profile(
        LoadedProfile::compare({loaded_, baseline.loaded_}, {filters_, baseline.filters_}, control));
  });
}

std::vector<Profile::Metric> Profile::metrics(const Control& control) const {
  std::vector<Report::Total> totals = loaded_->report().totals;
  const auto make = [&](const WriterContext& context) { return total_counter(context.profile, totals); };
  if (!filters_.empty())
    with_public_errors([&] { loaded_->query({.filters = filters_}, all_sums(), make, control); });
  std::vector<Metric> metrics;
  for (const Report::Total& total : totals)
    metrics.push_back({total.metric.name, total.metric.unit, total.value.to_double(),
                       total.in_baseline.to_double(), metrics.size() == loaded_->report().default_metric});
  return metrics;
}

void Profile::for_each_sample(const std::function<void(const Sample&)>& visit, const Control& control) const {
  const Needs needs = loaded_->everything();
  const auto make = [&](const WriterContext& context) {
    SampleViewer viewer(context.profile, visit);
    viewer.has_times = needs.is_ordered();
    return std::make_unique<CallbackWriter>(viewer);
  };
  with_public_errors([&] { loaded_->query({.filters = filters_}, needs, make, control); });
}

std::vector<Profile::Row> Profile::top(const TopOptions& options) const {
  const Json own = Json::object({{"limit", options.limit},
                                 {"sort", options.sort},
                                 {"granularity", options.granularity},
                                 {"by_thread", options.by_thread}},
                                Json::spaced);
  std::vector<Row> rows;
  const auto make = [&](const WriterContext& context) {
    return std::make_unique<RowCollector>(context, rows);
  };
  with_public_errors([&] {
    loaded_->query({.filters = filters_, .to = "top=" + own.text(), .metric = options.metric}, std::nullopt,
                   make, options.control);
  });
  return rows;
}

RunResult Profile::write(const std::string& path, const WriteOptions& options) const {
  return with_public_errors([&] {
    const Pipeline pipeline =
        loaded_->pipeline_for({.filters = filters_, .to = options.writer, .outputs = {path}});
    return loaded_->session().result_of(loaded_->write(pipeline, options.control, nullptr, options.force));
  });
}

std::string Profile::render(const std::string& writer, const Control& control) const {
  std::string text;
  with_public_errors([&] {
    loaded_->write(loaded_->pipeline_for({.filters = filters_, .to = writer, .outputs = {"-"}}), control,
                   &text);
  });
  return text;
}

std::string Profile::summary() const {
  const auto make = [](const WriterContext& /*context*/) {
    return std::make_unique<CallbackWriter>([](const auto& /*sample*/) {});
  };
  Report report =
      with_public_errors([&] { return loaded_->query({.filters = filters_}, all_sums(), make, {}); });
  report.outputs.clear();
  return loaded_->session().result_of(std::move(report)).summary;
}

}  // namespace stackpipe
