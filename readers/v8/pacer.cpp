#include "readers/v8/pacer.hpp"

#include <algorithm>

#include "readers/v8/call_frame.hpp"

namespace stackpipe::v8 {

void Pacer::add(const Tick& tick) {
  waiting_.push(tick);
  if (waiting_.size() > 4096) take_earliest();
}

void Pacer::finish(Time end) {
  while (!waiting_.empty()) take_earliest();
  close_last(end);
}

void Pacer::take_earliest() {
  Tick tick = waiting_.top();
  waiting_.pop();
  close_last(tick.time);
  if (last_) tick.time = std::max(tick.time, last_->time);
  last_ = tick;
}

void Pacer::close_last(Time end) {
  if (last_) emit_(*last_, static_cast<Time>(std::clamp<Int128>(Int128{end} - last_->time, 0, INT64_MAX)));
}

Contents paced_contents(const std::string& format, const std::string& name) {
  // Each sample has a length of its own, so there is no usual one, and no gap.
  const Source source{.name = name,
                      .timing = Timing::clock,
                      .period_origin = PeriodOrigin::stated,
                      .max_gap = {MaxGap::Kind::none, 0}};
  return {.format = format,
          .sources = {source},
          .metrics = {Metric::samples(), {"time", "us"}},
          .default_metric = 1};
}

std::array<Value, 2> paced_values(Time length) {
  return {Value::whole(1), Value::from_billionths(Int128{length} * billion / microsecond)};
}

}  // namespace stackpipe::v8
