// stackpipe with one more filter, as an example of adding a component.
#include "cli/program.hpp"

namespace {

using namespace stackpipe;

class Leaves final : public Filter {
 public:
  Leaves(Profile& profile, std::size_t count) : profile_(profile), count_(count) {}

  void push(const Sample& sample, Outlet& out) override {
    profile_.stacks.path(sample.stack, frames_);
    const auto kept = std::span(frames_).last(std::min(count_, frames_.size()));
    out.pass(sample, profile_.stacks.extend(StackId::empty, kept));
  }

 private:
  Profile& profile_;
  std::size_t count_;
  std::vector<FrameId> frames_;
};

FilterType leaves_filter() {
  return {.about = {.name = "leaves",
                    .summary = "Keeps only the innermost frames of each stack",
                    .example = "leaves: 2",
                    .options = {{.name = "count",
                                 .type = OptionType::integer,
                                 .fallback = "1",
                                 .help = "How many to keep.",
                                 .least = 1}}},
          .needs = {},
          .make = [](const Options& options, Profile& profile) {
            return std::make_unique<Leaves>(profile, options.integer("count"));
          }};
}

}  // namespace

int main(int argc, char** argv) {
  return run_program(argc, argv, [](Registry& registry) { registry.add(leaves_filter()); });
}
