#include "core/model/stack_map.hpp"
#include "filters/builtin.hpp"

namespace stackpipe {
namespace {

class CollapseRecursion final : public Filter {
 public:
  explicit CollapseRecursion(Profile& profile) : profile_(profile), results_(profile, StackId::empty) {}

  void push(const Sample& sample, Outlet& out) override {
    out.pass(sample, results_.get(sample.stack, [&](StackId caller, StackId stack) {
      const bool calls_itself = caller != StackId::empty && name_at(caller) == name_at(stack);
      return calls_itself ? caller : profile_.stacks.child(caller, profile_.stacks.key(stack));
    }));
  }

 private:
  [[nodiscard]] TextId name_at(StackId stack) const {
    return profile_.symbols.name_id(profile_.stacks.key(stack));
  }

  Profile& profile_;
  StackMap<StackId> results_;
};

}  // namespace

FilterType collapse_recursion_filter() {
  return {
      .about = {.name = "collapse_recursion",
                .summary = "Makes one frame of a function that calls itself",
                .example = "collapse_recursion"},
      .needs = {},
      .make = [](const Options&, Profile& profile) { return std::make_unique<CollapseRecursion>(profile); }};
}

}  // namespace stackpipe
