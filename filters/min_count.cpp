#include "core/timeline/thread_window.hpp"
#include "filters/builtin.hpp"

namespace stackpipe {
namespace {

/// A sample keeps the frames that it shares with the `count` - 1 samples after it, as their run is long
/// enough from here on, and those that it shares with the sample before it and that were kept there.
class MinCountRule {
 public:
  using Settings = Value;

  MinCountRule(const Profile& profile, Value count) : profile_(profile), count_(count) {}

  void add(const Sample& sample, Outlet& out) {
    const std::uint32_t shared = profile_.shared_depth(last_stack_, sample.stack);
    last_stack_ = sample.stack;
    if (!window_.empty()) {
      while (!narrowest_.empty() && narrowest_.back().shared >= shared) narrowest_.pop_back();
      narrowest_.push_back({passed_ + window_.size(), shared});
    }
    window_.push_back({sample, shared});
    held_ += sample.count();
    while (held_ >= count_) {
      pass_first(narrowest_.empty() ? profile_.stacks.depth(sample.stack) : narrowest_.front().shared, out);
    }
  }

  void drain(Outlet& out) {
    while (!window_.empty()) pass_first(0, out);
    last_stack_ = StackId::empty;
  }

 private:
  struct Held {
    Sample sample;
    std::uint32_t shared_with_previous;
  };

  struct Joint {
    std::uint64_t before_sample;
    std::uint32_t shared;
  };

  void pass_first(std::uint32_t shared_ahead, Outlet& out) {
    const Held& first = window_.front();
    kept_ = std::max(shared_ahead, std::min(kept_, first.shared_with_previous));
    out.pass(first.sample, profile_.stacks.ancestor(first.sample.stack, kept_));
    held_ -= first.sample.count();
    window_.pop_front();
    ++passed_;
    if (!narrowest_.empty() && narrowest_.front().before_sample == passed_) narrowest_.pop_front();
  }

  const Profile& profile_;
  Value count_;
  std::deque<Held> window_;
  std::deque<Joint> narrowest_;  ///< A sliding minimum over the joints inside the window.
  Value held_;
  std::uint64_t passed_ = 0;
  StackId last_stack_ = StackId::empty;
  std::uint32_t kept_ = 0;
};

}  // namespace

FilterType min_count_filter() {
  return {.about = {.name = "min_count",
                    .summary = "Keeps a frame only where it lasts for several samples in a row",
                    .example = "min_count: 3",
                    .options = {{.name = "count",
                                 .type = OptionType::integer,
                                 .fallback = "2",
                                 .help = "The consecutive samples of its thread that a frame must be in.",
                                 .least = 1}}},
          .needs = thread_window_needs,
          .make = [](const Options& options, Profile& profile) {
            return std::make_unique<ThreadWindowFilter<MinCountRule>>(profile,
                                                                      Value::whole(options.integer("count")));
          }};
}

}  // namespace stackpipe
