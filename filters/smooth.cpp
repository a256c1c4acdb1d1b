#include <deque>

#include "filters/builtin.hpp"
#include "filters/shared/thread_window.hpp"

namespace stackpipe {
namespace {

/// Buffers samples until they count more than `window`. If the first lacks frames that are open and that a
/// later buffered sample has, it gets those frames back.
class SmoothRule {
 public:
  struct Settings {
    Value window;
    bool replace;
  };

  SmoothRule(const ProfileTables& profile, Settings settings) : profile_(profile), settings_(settings) {}

  void add(const Sample& sample, Outlet& out) {
    window_.push_back(sample);
    held_ += sample.count();
    while (held_ > settings_.window) pass_first(out);
  }

  void drain(Outlet& out) {
    while (!window_.empty()) pass_first(out);
    open_ = StackId::empty;
  }

 private:
  void pass_first(Outlet& out) {
    const Sample& first = window_.front();
    open_ = smoothed(first.stack);
    out.pass(first, open_);
    held_ -= first.count();
    window_.pop_front();
  }

  [[nodiscard]] StackId smoothed(StackId stack) const {
    const std::uint32_t shared = profile_.shared_depth(open_, stack);
    if (!settings_.replace && shared < profile_.stacks.depth(stack)) return stack;
    // No held sample has more than `window` samples before it, or the first would have been passed on sooner.
    std::uint32_t back = shared;
    for (auto later = window_.begin() + 1; later != window_.end() && back < profile_.stacks.depth(open_);
         ++later) {
      back = std::max(back, profile_.shared_depth(open_, later->stack));
    }
    return back > shared ? profile_.stacks.ancestor(open_, back) : stack;
  }

  const ProfileTables& profile_;
  Settings settings_;
  std::deque<Sample> window_;
  Value held_;
  StackId open_ = StackId::empty;
};

}  // namespace

FilterType smooth_filter() {
  return {
      .about = {.name = "smooth",
                .summary = "Keeps a frame open across a few samples that lack it",
                .example = "smooth: {window: 2}",
                .options =
                    {{.name = "window",
                      .type = OptionType::integer,
                      .default_value = "1",
                      .help = "The most samples in a row that a frame may be missing from.",
                      .least = 1},
                     {.name = "replace",
                      .type = OptionType::flag,
                      .default_value = "false",
                      .help =
                          "Also overwrite samples that show other frames there, not only cut-short ones."}}},
      .needs = always(thread_window_needs),
      .make =
          [](const Options& options, ProfileTables& profile) {
            return std::make_unique<ThreadWindowFilter<SmoothRule>>(
                profile,
                SmoothRule::Settings{Value::whole(options.integer("window")), options.flag("replace")});
          },
      .advice_without_order = min_samples_advice,
      .advice_for_calls = min_duration_advice};
}

}  // namespace stackpipe
