#include "core/filter/stages.hpp"
#include "core/write/parts.hpp"
#include "core/write/writer_pool.hpp"

namespace stackpipe {
namespace {

class WriterStage final : public Stage {
 public:
  WriterStage(WriterPool& pool, std::unique_ptr<Writer> writer)
      : pool_(pool), index_(pool.add(std::move(writer))) {}

  void push(const Sample& sample) override { pool_.write(index_, sample); }
  /// The pool finishes all of its writers together.
  void finish() override {}

 private:
  WriterPool& pool_;
  std::size_t index_;
};

/// Filters that look along a thread hold its samples back, and so mix up the order between threads.
bool mixes_threads(std::span<const FilterStep> filters) {
  return std::ranges::any_of(filters,
                             [](const auto& step) { return step.needs().order == Order::per_thread; });
}

std::map<std::uint64_t, std::size_t> inputs_in_runs(const Report& report) {
  std::map<std::uint64_t, std::size_t> counts;
  for (const Report::Input& input : report.inputs) ++counts[input.run];
  return counts;
}

/// The filters and writers. The stages are built from the writers backwards, so that each knows the order
/// that those after it need.
class Chain {
 public:
  Chain(const WritePlan& plan, Collection& collection, Report& report, std::deque<Output>& outputs)
      : plan_(plan),
        profile_(collection.profile),
        reading_(collection.report),
        report_(report),
        writers_(plan.resources.jobs),
        first_(build(outputs)) {}

  void push(const Sample& sample) { first_->push(sample); }

  void finish() {
    first_->finish();
    writers_.finish();
    for (const Notes& notes : branch_notes_) {
      report_.notes.add_all(notes);
      std::ranges::copy(notes.breaches, std::back_inserter(report_.notes.breaches));
    }
  }

 private:
  StagePointer build(std::deque<Output>& outputs) {
    const std::size_t first_metric = metric_for(plan_.writers[0], profile_);
    const bool is_shared = std::ranges::all_of(
        plan_.writers, [&](const WriterStep& step) { return metric_for(step, profile_) == first_metric; });
    list_effects(plan_.filters, "", is_shared ? first_metric : profile_.default_metric);
    for (const WriterStep& step : plan_.writers) {
      list_effects(step.filters, step.options.text("path"), metric_for(step, profile_));
    }

    std::vector<StagePointer> branches;
    std::vector<StagePointer> summed_branches;
    Order order = Order::any;
    std::size_t first_effect = plan_.filters.size();
    for (const WriterStep& step : plan_.writers) {
      const Needs needs = step.needs();
      Order branch_order = needs.order;
      Output& output = outputs[branch_notes_.size()];
      Notes& notes = branch_notes_.emplace_back();
      StagePointer branch =
          prepend(step.filters, first_effect, branch_order, notes, writer_stage(step, needs, output, notes));
      if (profile_.has_baseline() && !needs.compares()) {
        report_.notes.remark(
            fmt::format("{} does not compare here, and leaves the baseline out", step.type->about.name));
      }
      branch = select(std::move(branch), [&](const Source& source) {
        return is_shown(source, step) && (needs.compares() || !source.is_baseline);
      });
      (gains_from_sums(step) ? summed_branches : branches).push_back(std::move(branch));
      first_effect += step.filters.size();
      order = std::max(order, branch_order);
    }
    if (!summed_branches.empty())
      branches.push_back(std::make_unique<StoreStage>(make_store(Order::any), nullptr,
                                                      std::make_unique<FanOut>(std::move(summed_branches))));
    return select(
        prepend(plan_.filters, 0, order, report_.notes, std::make_unique<FanOut>(std::move(branches))),
        [&](const Source& source) {
          return std::ranges::any_of(plan_.writers,
                                     [&](const WriterStep& step) { return is_shown(source, step); });
        });
  }

  /// When samples are kept in order for others, a writer that needs no order still gets the far fewer sums.
  [[nodiscard]] bool gains_from_sums(const WriterStep& step) const {
    return plan_.needs.is_ordered() && plan_.resources.sums_held > 1 && !step.needs().is_ordered() &&
           step.filters.empty() && std::ranges::none_of(profile_.sources, &Source::is_call_log);
  }

  [[nodiscard]] bool is_shown(const Source& source, const WriterStep& step) const {
    return source.event.metrics.empty() || step.needs().metrics ||
           profile_.measures(source, metric_for(step, profile_));
  }

  StagePointer select(StagePointer stage, const std::function<bool(const Source&)>& is_wanted) {
    std::vector<bool> is_selected;
    for (const Source& source : profile_.sources) is_selected.push_back(is_wanted(source));
    if (std::find(is_selected.begin(), is_selected.end(), false) == is_selected.end()) return stage;
    return std::make_unique<SourceSelection>(profile_, std::move(is_selected), std::move(stage));
  }

  [[nodiscard]] std::unique_ptr<SampleStore> make_store(Order order) const {
    return plan_.resources.make_store(order >= Order::per_thread);
  }

  void list_effects(const std::vector<FilterStep>& filters, const std::string& writer, std::size_t metric) {
    for (const FilterStep& step : filters)
      report_.filters.push_back({step.type->about.name, step.id, writer, metric});
  }

  StagePointer writer_stage(const WriterStep& step, const Needs& needs, Output& output, Notes& notes) {
    const auto inputs = [&](bool of_baseline) {
      return static_cast<std::size_t>(
          std::ranges::count(report_.inputs, of_baseline, &Report::Input::is_baseline));
    };
    // If the baseline has no inputs of its own, each input held its own baseline.
    const std::size_t baseline_inputs = inputs(inputs(true) > 0 || !profile_.has_baseline());
    const auto account = [&report = report_, &step, &notes] {
      return account_for(report, step.options.text("path"), notes);
    };
    std::unique_ptr<Writer> writer = step.type->make(
        {step.options, profile_, metric_for(step, profile_), output, notes, plan_.pipeline_hash,
         plan_.resources.temp_dir, account, inputs(false), baseline_inputs, plan_.resources.jobs,
         inputs_in_runs(report_), report_.damage().empty() ? "" : shareable(report_).damage(), &reading_,
         plan_.needs,
         [&plan = plan_, &step] { return plan.recipe_for ? plan.recipe_for(step) : std::nullopt; }});
    SampleStore::Visit survey;
    if (needs.survey) survey = [surveyor = writer.get()](const Sample& sample) { surveyor->survey(sample); };
    StagePointer stage = std::make_unique<WriterStage>(writers_, std::move(writer));
    const bool needs_sorting =
        needs.order == Order::global && (mixes_threads(plan_.filters) || mixes_threads(step.filters));
    if (!survey && !needs_sorting) return stage;
    return std::make_unique<StoreStage>(make_store(needs.order), survey, std::move(stage));
  }

  StagePointer prepend(const std::vector<FilterStep>& filters, std::size_t first_effect, Order& order,
                       Notes& notes, StagePointer stage) {
    for (std::size_t i = filters.size(); i-- > 0;) {
      const Needs needs = filters[i].needs();
      if (filters[i].type->replaces && order >= Order::per_thread)
        stage = std::make_unique<StoreStage>(make_store(order), nullptr, std::move(stage));
      order = std::max(order, needs.order);
      std::unique_ptr<Filter> filter = filters[i].type->make(filters[i].options, profile_);
      SampleStore::Visit survey;
      if (needs.survey)
        survey = [surveyor = filter.get()](const Sample& sample) { surveyor->survey(sample); };
      stage = std::make_unique<FilterStage>(std::move(filter), filters[i], profile_,
                                            report_.filters[first_effect + i], notes, std::move(stage));
      const bool follows_mixing = mixes_threads(std::span(filters).first(i)) ||
                                  (&filters != &plan_.filters && mixes_threads(plan_.filters));
      if (survey || (needs.order == Order::global && follows_mixing))
        stage = std::make_unique<StoreStage>(make_store(order), survey, std::move(stage));
    }
    return stage;
  }

  const WritePlan& plan_;
  ProfileTables& profile_;
  const Report& reading_;
  Report& report_;
  /// The notes of each writer and its filters. They are kept apart, so that their order is the pipeline's
  /// whichever writer finishes first.
  std::deque<Notes> branch_notes_;
  WriterPool writers_;
  StagePointer first_;
};

}  // namespace

void run_chain(const WritePlan& plan, Collection& collection, std::shared_ptr<SampleStore> samples,
               Report& report, std::deque<Output>& outputs) {
  // The number of samples is not known once equal ones have been added up.
  const std::uint64_t total = plan.needs.is_ordered() ? collection.records : 0;
  std::uint64_t delivered = 0;
  if (plan.on_progress) plan.on_progress(delivered, total);
  Chain chain(plan, collection, report, outputs);
  samples->replay([&](const Sample& sample) {
    chain.push(sample);
    if (++delivered % 4096 == 0 && plan.on_progress) plan.on_progress(delivered, total);
  });
  samples.reset();
  chain.finish();
}

}  // namespace stackpipe
