#pragma once

#include <algorithm>

#include "core/model/pacing.hpp"
#include "core/text/units.hpp"

namespace stackpipe {

/// Tells how much time a sample stands for, where that is known: from a metric that is a time, else from a
/// stated sampling period. An estimated period never turns samples into seconds.
class Timekeeper {
 public:
  Timekeeper(const ProfileTables& profile, std::size_t metric)
      : profile_(profile), metric_(metric), unit_(nanoseconds_in(profile.unit_of(metric))) {
    knows_time_ = unit_ || std::ranges::all_of(profile.sources_of(metric), [](const Source& source) {
                    return source.event.period_origin == PeriodOrigin::stated && source.event.period > 0 &&
                           source.event.counting == Counting::samples;
                  });
  }

  [[nodiscard]] bool knows_time() const { return knows_time_; }
  [[nodiscard]] bool metric_is_time() const { return unit_.has_value(); }

  /// Returns 0 if the time is unknown.
  [[nodiscard]] Value seconds_in(const Sample& sample) const {
    if (!knows_time_) return {};
    return Value::from_billionths(
        unit_ ? duration_of(sample.value(metric_), *unit_)
              : duration_of(sample.count(), profile_.source_of(sample.thread).event.period));
  }

 private:
  const ProfileTables& profile_;
  std::size_t metric_;
  std::optional<std::int64_t> unit_;
  bool knows_time_;
};

}  // namespace stackpipe
