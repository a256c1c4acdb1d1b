#include "core/model/stack_map.hpp"
#include "filters/builtin.hpp"

namespace stackpipe {
namespace {

class MaxDepth final : public Filter {
 public:
  MaxDepth(const Profile& profile, std::uint64_t depth)
      : profile_(profile), depth_(static_cast<std::uint32_t>(depth)), results_(profile, StackId::empty) {}

  void push(const Sample& sample, Outlet& out) override {
    out.pass(sample, results_.get(sample.stack, [&](StackId caller, StackId stack) {
      return profile_.stacks.depth(stack) > depth_ ? caller : stack;
    }));
  }

 private:
  const Profile& profile_;
  std::uint32_t depth_;
  StackMap<StackId> results_;
};

}  // namespace

FilterType max_depth_filter() {
  return {.about = {.name = "max_depth",
                    .summary = "Keeps only the outermost frames of each stack",
                    .example = "max_depth: 20",
                    .options = {{.name = "depth",
                                 .type = OptionType::integer,
                                 .help = "How many to keep.",
                                 .least = 1,
                                 .most = billion,
                                 .is_required = true}}},
          .needs = {},
          .make = [](const Options& options, Profile& profile) {
            return std::make_unique<MaxDepth>(profile, options.integer("depth"));
          }};
}

}  // namespace stackpipe
