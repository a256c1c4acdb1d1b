#include "core/model/pacing.hpp"

#include <utility>

namespace stackpipe {

Int128 duration_of(Value amount, Time each) {
  if (amount == Value::whole(1)) return each;
  constexpr Int128 far_too_long = Int128{1} << 80;
  Int128 product = 0;
  if (__builtin_mul_overflow(amount.billionths(), Int128{each}, &product) ||
      product / billion > far_too_long) {
    return far_too_long;
  }
  return (product + billion / 2) / billion;
}

Int128 length_of(const Sample& sample, const Source& source) {
  if (sample.is_gap || sample.is_wait || source.is_call_log) return sample.period;
  const bool is_assumed =
      source.timing == Timing::sequence && source.event.period_origin == PeriodOrigin::unknown;
  return duration_of(sample.count(), is_assumed ? 1'000'000 : sample.period);
}

bool IdleWatch::follows_gap(const Sample& sample, const Source& source) {
  if (source.timing != Timing::clock) return false;
  // The gap counts from the last of several merged samples. Without a period, `max_gap` must be a duration.
  const bool can_tell = period_ > 0 || source.max_gap.kind == MaxGap::Kind::duration;
  const bool is_late =
      was_wait_ ? sample.time > end_
                : can_tell && source.max_gap.is_exceeded_by(sample.time - (end_ - period_), period_);
  const bool was_idle = std::exchange(has_sample_, true) && is_late;
  was_wait_ = sample.is_wait;

  end_ = sample.time + length_of(sample, source);
  period_ = sample.period;
  return was_idle;
}

}  // namespace stackpipe
