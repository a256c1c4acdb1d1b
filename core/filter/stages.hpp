// The links of the chain that samples pass through on their way to the writers.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "core/component/step.hpp"
#include "core/filter/filter_delta.hpp"
#include "core/model/pacing.hpp"
#include "core/report/report.hpp"
#include "core/store/sample_store.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {

class Stage {
 public:
  virtual ~Stage() = default;
  virtual void push(const Sample& sample) = 0;
  virtual void finish() = 0;
};

using StagePointer = std::unique_ptr<Stage>;

class FilterStage final : public Stage, private Outlet {
 public:
  FilterStage(std::unique_ptr<Filter> filter, const FilterStep& step, const ProfileTables& profile,
              Report::FilterEffect& effect, Notes& notes, StagePointer next)
      : filter_(std::move(filter)),
        step_(step),
        profile_(profile),
        effect_(effect),
        notes_(notes),
        next_(std::move(next)) {}

  void push(const Sample& sample) override {
    effect_.value_in += sample.value(effect_.metric);
    if (has_baseline_ && profile_.source_of(sample.thread).is_baseline) effect_.includes_baseline = true;
    if (replaces_) delta_.add_input(sample);
    filter_->push(sample, *this);
  }

  void finish() override {
    filter_->finish(*this);
    if (!filter_->has_matched() && !step_.is_optional)
      notes_.warn(
          printable(fmt::format("the filter {}{} matches nothing", effect_.name, step_.options.to_string())));
    for (const std::string& warning : filter_->warnings()) notes_.warn(warning);
    if (replaces_) delta_.finish(effect_, notes_);
    filter_.reset();
    next_->finish();
  }

 private:
  void pass(const Sample& sample, StackId stack) override { pass_as(sample, stack, sample.thread); }

  void pass_as(const Sample& sample, StackId stack, ThreadId thread) override {
    if (stack == sample.stack && thread == sample.thread) return next_->push(sample);
    change(sample).thread = thread;
    changed_.stack = stack;
    drop_calls_of_removed_frame(sample.stack);
    next_->push(changed_);
  }

  /// A call count belongs to the innermost frame. Unlike a cost, it must not go to that frame's caller.
  void drop_calls_of_removed_frame(StackId before) {
    if (!calls_ || changed_.value(*calls_).is_zero()) return;
    const auto& stacks = profile_.stacks;
    const auto function_at = [&](StackId stack) {
      const FrameText frame = profile_.symbols.frame(stacks.key(stack));
      return std::tuple(frame.name, frame.file, frame.start_line);
    };
    const StackId after = changed_.stack;
    if (stacks.depth(after) >= stacks.depth(before)) return;
    if (after != StackId::empty && function_at(after) == function_at(before)) return;
    const Value calls = std::exchange(changed_.values[*calls_], {});
    if (effect_.metric != *calls_) return;
    effect_.value_moved -= calls;
    effect_.value_dropped += calls;
  }

  void drop(const Sample& sample) override {
    effect_.samples_dropped += sample.count();
    effect_.value_dropped += sample.value(effect_.metric);
    changed_ = sample;
    changed_.period =
        static_cast<Time>(std::min<Int128>(length_of(sample, profile_.source_of(sample.thread)), INT64_MAX));
    changed_.is_gap = true;
    changed_.is_wait = false;
    changed_.values.assign(1, Value{});
    changed_.squares = {};
    // A call log's stack stays, so that a resumed call can be told from a new one.
    if (!sample.is_call_log) changed_.stack = StackId::empty;
    next_->push(changed_);
  }

  void emit(const Sample& sample) override {
    delta_.add_output(sample);
    next_->push(sample);
  }

  Sample& change(const Sample& sample) {
    effect_.samples_changed += sample.count();
    effect_.value_moved += sample.value(effect_.metric);
    return changed_ = sample;
  }

  std::unique_ptr<Filter> filter_;
  const FilterStep& step_;
  const ProfileTables& profile_;
  Report::FilterEffect& effect_;
  Notes& notes_;
  StagePointer next_;
  Sample changed_;
  bool replaces_ = step_.type->replaces;
  bool has_baseline_ = profile_.has_baseline();
  std::optional<std::size_t> calls_ = profile_.calls_metric();
  FilterDelta delta_{profile_, effect_.metric};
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

/// Passes on the samples of some sources.
class SourceSelection final : public Stage {
 public:
  SourceSelection(const ProfileTables& profile, std::vector<bool> is_selected, StagePointer next)
      : profile_(profile), is_selected_(std::move(is_selected)), next_(std::move(next)) {}

  void push(const Sample& sample) override {
    if (is_selected_[index_of(profile_.symbols.thread(sample.thread).source)]) next_->push(sample);
  }
  void finish() override { next_->finish(); }

 private:
  const ProfileTables& profile_;
  std::vector<bool> is_selected_;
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

}  // namespace stackpipe
