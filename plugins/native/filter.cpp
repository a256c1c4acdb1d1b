#include <fmt/core.h>

#include "filters/shared/stack_map.hpp"
#include "plugins/native/consumer.hpp"

namespace stackpipe::native {
namespace {

/// The base of the three kinds of filter instance.
class FilterInstance : public Filter, public Consumer {
 public:
  void survey(const Sample& sample) override { hold_for_survey(sample); }

  void finish(Outlet& out) override {
    end_survey();
    pass_on(out);
    call(component.finish, state);
    last_warnings_ = take_warnings();
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return last_warnings_; }

 protected:
  FilterInstance(const Declaration& declaration, const Options& options, ProfileTables& profile)
      : Consumer(declaration, options, profile), edited(profile) {
    serve_interning(profile.symbols);
  }

  /// Runs the plugin on the held samples, and passes on the result.
  virtual void pass_on(Outlet& /*out*/) {}

  StackId stack_from(const sp_id* frames, std::size_t depth) {
    edited.limits.depth.check(depth);
    StackId stack = StackId::empty;
    for (const sp_id id : required(frames, depth)) stack = edited.stacks.child(stack, frame_ids.redeem(id));
    return stack;
  }

  ProfileTables& edited;

 private:
  std::vector<std::string> last_warnings_;
};

/// A filter that may change or drop each sample that it takes.
class EditingInstance final : public FilterInstance {
 public:
  EditingInstance(const Declaration& declaration, const Options& options, ProfileTables& profile)
      : FilterInstance(declaration, options, profile) {
    serve<&EditingInstance::on_restack>(restack);
    serve<&EditingInstance::on_drop>(drop);
    serve<&EditingInstance::on_rename_thread>(rename_thread);
    open_instance();
  }

  void push(const Sample& sample, Outlet& out) override {
    end_survey();
    if (hold(sample)) pass_on(out);
  }

 private:
  struct Verdict {
    StackId stack;
    ThreadId thread;
    bool is_dropped = false;
  };

  void pass_on(Outlet& out) override {
    for (const Sample& sample : held) {
      if (is_shown(sample)) verdicts_.push_back({sample.stack, sample.thread});
    }
    show(component.take);
    auto verdict = verdicts_.begin();
    for (const Sample& sample : held) {
      const Verdict own = is_shown(sample) ? *verdict++ : Verdict{sample.stack, sample.thread};
      own.is_dropped ? out.drop(sample) : out.pass_as(sample, own.stack, own.thread);
    }
    held.clear();
    verdicts_.clear();
  }

  Verdict& verdict_on(std::size_t index) {
    if (verdicts_.empty()) throw Fault("it changed a sample outside take");
    if (index >= verdicts_.size())
      throw Fault(fmt::format("it changed sample {} of {}", index, verdicts_.size()));
    return verdicts_[index];
  }

  void on_restack(std::size_t index, const sp_id* frames, std::size_t depth) {
    verdict_on(index).stack = stack_from(frames, depth);
  }
  void on_drop(std::size_t index) { verdict_on(index).is_dropped = true; }
  void on_rename_thread(std::size_t index, sp_text name) {
    required(name.data, name.size);
    Verdict& verdict = verdict_on(index);
    verdict.thread = edited.symbols.rename(verdict.thread, view(name));
  }

  std::vector<Verdict> verdicts_;
};

/// A filter with SP_EMITS.
class EmittingInstance final : public FilterInstance {
 public:
  EmittingInstance(const Declaration& declaration, const Options& options, ProfileTables& profile)
      : FilterInstance(declaration, options, profile) {
    serve<&EmittingInstance::on_add_samples>(add_samples);
    open_instance();
  }

  void push(const Sample& sample, Outlet& out) override {
    end_survey();
    if (is_shown(sample)) {
      if (hold(sample)) pass_on(out);
      return;
    }
    // Flush first, so that the gap keeps its position among the emitted samples.
    pass_on(out);
    Sample gap = sample;
    gap.ordinal = emitted_++;
    out.emit(gap);
  }

 private:
  void pass_on(Outlet& out) override {
    out_ = &out;
    show(component.take);
    held.clear();
  }

  void on_add_samples(const sp_sample* samples, std::size_t count) {
    if (out_ == nullptr) throw Fault("it added samples outside take and finish");
    for (const sp_sample& given : required(samples, count)) {
      values_from(given, edited.metrics.size(), values_);
      if (given.kind != SP_GAP && std::ranges::all_of(values_, &Value::is_zero)) continue;
      const ThreadId own_thread = thread_from(given.thread);
      const Source& own = edited.source_of(own_thread);
      values_.resize(edited.metrics.size());
      const bool has_usual_period = given.period == 0 && given.kind == SP_ORDINARY && !own.is_call_log;
      out_->emit({.time = own.timing == Timing::clock ? given.time : 0,
                  .period = has_usual_period ? own.event.period : given.period,
                  .ordinal = emitted_++,
                  .stack = stack_from(given.frames, given.depth),
                  .thread = own_thread,
                  .labels = labels_from(given.labels),
                  .is_call_log = own.is_call_log,
                  .is_gap = given.kind == SP_GAP,
                  .is_wait = given.kind == SP_WAIT,
                  .values = {values_.begin(), values_.end()}});
    }
  }

  Outlet* out_ = nullptr;
  std::uint64_t emitted_ = 0;
  std::vector<Value> values_;
};

/// A filter with `map_frame`.
class MappingInstance final : public FilterInstance {
 public:
  MappingInstance(const Declaration& declaration, const Options& options, ProfileTables& profile)
      : FilterInstance(declaration, options, profile), results_(profile, StackId::empty) {
    open_instance();
  }

  void push(const Sample& sample, Outlet& out) override {
    end_survey();
    out.pass(sample,
             results_.get(sample.stack, [&](StackId kept, StackId stack) { return map(kept, stack); }));
  }

 private:
  StackId map(StackId kept, StackId stack) {
    auto& stacks = edited.stacks;
    const sp_id given = frame_ids.issue(stacks.key(stack));
    const sp_id caller = kept == StackId::empty ? 0 : frame_ids.issue(stacks.key(kept));
    const sp_id result = call(component.map_frame, state, given, caller, std::size_t{stacks.depth(kept)});
    if (result == 0) return kept;
    if (result == given && kept == stacks.parent(stack)) return stack;
    return stacks.child(kept, checked([&] { return frame_ids.redeem(result); }));
  }

  StackMap<StackId> results_;
};

}  // namespace

FilterType filter_type(const SharedDeclaration& declaration) {
  return {.about = about_of(declaration),
          .needs = always(declaration->needs()),
          .make = [declaration](const Options& options, ProfileTables& profile) -> std::unique_ptr<Filter> {
            if (declaration->component.map_frame != nullptr)
              return std::make_unique<MappingInstance>(*declaration, options, profile);
            if (declaration->has(SP_EMITS))
              return std::make_unique<EmittingInstance>(*declaration, options, profile);
            return std::make_unique<EditingInstance>(*declaration, options, profile);
          },
          .replaces = declaration->component.take != nullptr && declaration->has(SP_EMITS)};
}

}  // namespace stackpipe::native
