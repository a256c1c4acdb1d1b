#include "core/engine/delivery.hpp"

namespace stackpipe {
namespace {

class Stage {
 public:
  virtual ~Stage() = default;
  virtual void push(const Sample& sample) = 0;
  virtual void finish() = 0;
};

using StagePointer = std::unique_ptr<Stage>;

class WriterStage final : public Stage {
 public:
  explicit WriterStage(std::unique_ptr<Writer> writer) : writer_(std::move(writer)) {}

  void push(const Sample& sample) override { writer_->write(sample); }
  void finish() override {
    writer_->finish();
    writer_.reset();
  }

 private:
  std::unique_ptr<Writer> writer_;
};

class FilterStage final : public Stage, private Outlet {
 public:
  FilterStage(std::unique_ptr<Filter> filter, Report::FilterEffect& effect, StagePointer next)
      : filter_(std::move(filter)), effect_(effect), next_(std::move(next)) {}

  void push(const Sample& sample) override {
    effect_.value_in += sample.value(effect_.metric);
    filter_->push(sample, *this);
  }

  void finish() override {
    filter_->finish(*this);
    filter_.reset();
    next_->finish();
  }

 private:
  void pass(const Sample& sample, StackId stack) override {
    if (stack == sample.stack) return next_->push(sample);
    effect_.samples_changed += sample.count();
    effect_.value_moved += sample.value(effect_.metric);
    changed_ = sample;
    changed_.stack = stack;
    next_->push(changed_);
  }

  std::unique_ptr<Filter> filter_;
  Report::FilterEffect& effect_;
  StagePointer next_;
  Sample changed_;
};

/// Holds all samples back until the last, to sort them or to let the next stage survey them first.
class StoreStage final : public Stage {
 public:
  StoreStage(std::unique_ptr<SampleStore> store, SampleStore::Visit survey, StagePointer next)
      : store_(std::move(store)), survey_(std::move(survey)), next_(std::move(next)) {}

  void push(const Sample& sample) override {
    if (survey_) survey_(sample);
    store_->add(sample);
  }

  void finish() override {
    store_->replay([&](const Sample& sample) { next_->push(sample); });
    store_.reset();
    next_->finish();
  }

 private:
  std::unique_ptr<SampleStore> store_;
  SampleStore::Visit survey_;
  StagePointer next_;
};

class FanOut final : public Stage {
 public:
  explicit FanOut(std::vector<StagePointer> branches) : branches_(std::move(branches)) {}

  void push(const Sample& sample) override {
    for (const StagePointer& branch : branches_) branch->push(sample);
  }

  void finish() override {
    for (const StagePointer& branch : branches_) branch->finish();
  }

 private:
  std::vector<StagePointer> branches_;
};

/// Filters that look along a thread hold its samples back, and so mix up the order between threads.
bool mixes_threads(const std::vector<FilterStep>& filters) {
  return std::any_of(filters.begin(), filters.end(),
                     [](const auto& step) { return step.type->needs.order != Order::any; });
}

/// Builds the stages from the writers backwards, so that each knows the order that those after it need.
class ChainBuilder {
 public:
  ChainBuilder(const Plan& plan, Collection& collection)
      : plan_(plan), profile_(collection.profile), report_(collection.report) {}

  StagePointer build(std::deque<Output>& outputs) {
    const Pipeline& pipeline = plan_.pipeline;
    list_effects(pipeline.filters, "", profile_.default_metric);
    for (const WriterStep& step : pipeline.writers) {
      list_effects(step.filters, step.options.text("path"), metric_for(step, profile_));
    }

    std::vector<StagePointer> branches;
    Order order = Order::any;
    std::size_t first_effect = pipeline.filters.size();
    for (const WriterStep& step : pipeline.writers) {
      const Needs needs = step.type->needs(step.options);
      Order branch_order = needs.order;
      branches.push_back(prepend(step.filters, first_effect, branch_order,
                                 writer_stage(step, needs, outputs[branches.size()])));
      first_effect += step.filters.size();
      order = std::max(order, branch_order);
    }
    return prepend(pipeline.filters, 0, order, std::make_unique<FanOut>(std::move(branches)));
  }

 private:
  void list_effects(const std::vector<FilterStep>& filters, const std::string& writer, std::size_t metric) {
    for (const FilterStep& step : filters) report_.filters.push_back({step.type->about.name, writer, metric});
  }

  StagePointer writer_stage(const WriterStep& step, const Needs& needs, Output& output) {
    std::unique_ptr<Writer> writer =
        step.type->make({step.options, profile_, metric_for(step, profile_), output, report_.notes});
    SampleStore::Visit survey;
    if (needs.survey) survey = [surveyor = writer.get()](const Sample& sample) { surveyor->survey(sample); };
    StagePointer stage = std::make_unique<WriterStage>(std::move(writer));
    const bool needs_sorting = needs.order == Order::global &&
                               (mixes_threads(plan_.pipeline.filters) || mixes_threads(step.filters));
    if (!survey && !needs_sorting) return stage;
    return std::make_unique<StoreStage>(plan_.make_store(needs.order), survey, std::move(stage));
  }

  StagePointer prepend(const std::vector<FilterStep>& filters, std::size_t first_effect, Order& order,
                       StagePointer stage) {
    for (std::size_t i = filters.size(); i-- > 0;) {
      const FilterType& type = *filters[i].type;
      order = std::max(order, type.needs.order);
      std::unique_ptr<Filter> filter = type.make(filters[i].options, profile_);
      const auto survey = [surveyor = filter.get()](const Sample& sample) { surveyor->survey(sample); };
      stage = std::make_unique<FilterStage>(std::move(filter), report_.filters[first_effect + i],
                                            std::move(stage));
      if (type.needs.survey)
        stage = std::make_unique<StoreStage>(plan_.make_store(order), survey, std::move(stage));
    }
    return stage;
  }

  const Plan& plan_;
  Profile& profile_;
  Report& report_;
};

}  // namespace

void deliver(const Plan& plan, Collection& collection, std::deque<Output>& outputs) {
  // How many samples there are once equal ones are added up is not known.
  const std::uint64_t total = plan.needs.order == Order::any ? 0 : collection.records;
  std::uint64_t delivered = 0;
  const auto show_progress = [&] {
    if (plan.settings.on_progress) plan.settings.on_progress({Progress::Phase::writing, delivered, total});
  };
  show_progress();
  const StagePointer chain = ChainBuilder(plan, collection).build(outputs);
  collection.store->replay([&](const Sample& sample) {
    chain->push(sample);
    if (++delivered % 4096 == 0) show_progress();
  });
  collection.store.reset();
  chain->finish();
}

}  // namespace stackpipe
