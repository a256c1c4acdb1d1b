#include "core/text/units.hpp"
#include "filters/builtin.hpp"
#include "filters/shared/long_runs.hpp"
#include "filters/shared/thread_window.hpp"

namespace stackpipe {
namespace {

/// Weighs each sample by its length on a timeline, which may depend on the time of the next sample.
class MinDurationRule {
 public:
  using Settings = Time;

  MinDurationRule(const ProfileTables& profile, Time least) : profile_(profile), runs_(profile, least) {}

  void add(const Sample& sample, Outlet& out) {
    if (last_) {
      const Source& source = profile_.source_of(sample.thread);
      runs_.add(
          *last_,
          source.timing == Timing::clock ? Int128{sample.time} - last_->time : length_of(*last_, source),
          out);
    }
    last_ = sample;
  }

  void drain(Outlet& out) {
    if (last_) runs_.add(*last_, length_of(*last_, profile_.source_of(last_->thread)), out);
    last_.reset();
    runs_.drain(out);
  }

 private:
  const ProfileTables& profile_;
  LongRuns runs_;
  std::optional<Sample> last_;
};

}  // namespace

FilterType min_duration_filter() {
  return {
      .about = {.name = "min_duration",
                .summary = "Removes short spans, and gives their time to their callers",
                .example = "min_duration: 50us",
                .options = {{.name = "duration",
                             .help = "The shortest span to keep.",
                             .accepts =
                                 [](std::string_view text) { return parse_duration(text).value_or(0) > 0; },
                             .form = "a duration above 0, such as 50us",
                             .is_required = true}}},
      .needs = always({.order = Order::per_thread, .time = Needs::Time::relied_on}),
      .make =
          [](const Options& options, ProfileTables& profile) {
            return std::make_unique<ThreadWindowFilter<MinDurationRule>>(
                profile, parse_duration(options.text("duration")).value());
          },
      .advice_without_order = min_samples_advice};
}

}  // namespace stackpipe
