#include <fmt/core.h>

#include "plugins/native/consumer.hpp"

namespace stackpipe::native {
namespace {

class FilterInstance final : public Filter, public Consumer {
 public:
  FilterInstance(const Declaration& declaration, const Options& options, Profile& profile)
      : Consumer(declaration, options, profile), edited_(profile) {
    serve<&FilterInstance::on_intern_frame>(intern_frame);
    serve<&FilterInstance::on_restack>(restack);
    serve<&FilterInstance::on_drop>(drop);
    open_instance();
  }

  void survey(const Sample& sample) override { hold_for_survey(sample); }

  void push(const Sample& sample, Outlet& out) override {
    end_survey();
    if (hold(sample)) pass_on(out);
  }

  void finish(Outlet& out) override {
    end_survey();
    pass_on(out);
    call(component.finish, state);
    last_warnings_ = take_warnings();
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return last_warnings_; }

 private:
  struct Verdict {
    StackId stack;
    bool is_dropped = false;
  };

  void pass_on(Outlet& out) {
    for (const Sample& sample : held) {
      if (!sample.is_absent) verdicts_.push_back({sample.stack});
    }
    show(component.take);
    auto verdict = verdicts_.begin();
    for (const Sample& sample : held) {
      const Verdict own = sample.is_absent ? Verdict{sample.stack} : *verdict++;
      own.is_dropped ? out.drop(sample) : out.pass(sample, own.stack);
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

  sp_id on_intern_frame(const sp_frame* given) { return intern(required(given), edited_.symbols); }

  void on_restack(std::size_t index, const sp_id* frames, std::size_t depth) {
    StackId stack = StackId::empty;
    for (const sp_id id : required(frames, depth)) stack = edited_.stacks.child(stack, frame_ids.redeem(id));
    verdict_on(index).stack = stack;
  }

  void on_drop(std::size_t index) { verdict_on(index).is_dropped = true; }

  Profile& edited_;
  std::vector<Verdict> verdicts_;
  std::vector<std::string> last_warnings_;
};

}  // namespace

FilterType filter_type(const SharedDeclaration& declaration) {
  return {.about = about_of(declaration),
          .needs = declaration->needs(),
          .make = [declaration](const Options& options, Profile& profile) {
            return std::make_unique<FilterInstance>(*declaration, options, profile);
          }};
}

}  // namespace stackpipe::native
