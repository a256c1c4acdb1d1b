#include "filters/builtin.hpp"
#include "filters/shared/long_runs.hpp"
#include "filters/shared/thread_window.hpp"

namespace stackpipe {
namespace {

class MinCountRule {
 public:
  using Settings = Value;

  MinCountRule(const ProfileTables& profile, Value count) : runs_(profile, count.billionths()) {}

  void add(const Sample& sample, Outlet& out) { runs_.add(sample, sample.count().billionths(), out); }
  void drain(Outlet& out) { runs_.drain(out); }

 private:
  LongRuns runs_;
};

}  // namespace

FilterType min_count_filter() {
  return {.about = {.name = "min_count",
                    .summary = "Keeps a frame only where it lasts for several samples in a row",
                    .example = "min_count: 3",
                    .options = {{.name = "count",
                                 .type = OptionType::integer,
                                 .default_value = "2",
                                 .help = "The consecutive samples of its thread that a frame must be in.",
                                 .least = 1}}},
          .needs = always(thread_window_needs),
          .make =
              [](const Options& options, ProfileTables& profile) {
                return std::make_unique<ThreadWindowFilter<MinCountRule>>(
                    profile, Value::whole(options.integer("count")));
              },
          .advice_without_order = min_samples_advice,
          .advice_for_calls = min_duration_advice};
}

}  // namespace stackpipe
