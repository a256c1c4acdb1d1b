#include "readers/v8/pacer.hpp"

#include <algorithm>

#include "readers/v8/call_frame.hpp"

namespace stackpipe::v8 {

void Pacer::add(const Tick& tick) {
  in_order_.empty() || in_order_.back() < tick ? in_order_.push_back(tick) : stragglers_.push(tick);
  if (in_order_.size() + stragglers_.size() > 4096) take_earliest();
}

void Pacer::finish(Time end) {
  while (!in_order_.empty() || !stragglers_.empty()) take_earliest();
  close_last(end);
}

void Pacer::take_earliest() {
  const bool is_straggler =
      !stragglers_.empty() && (in_order_.empty() || stragglers_.top() < in_order_.front());
  Tick tick = is_straggler ? stragglers_.top() : in_order_.front();
  is_straggler ? stragglers_.pop() : in_order_.pop_front();
  close_last(tick.time);
  if (last_) tick.time = std::max(tick.time, last_->time);
  last_ = tick;
}

void Pacer::close_last(Time end) {
  if (last_) emit_(*last_, static_cast<Time>(std::clamp<Int128>(Int128{end} - last_->time, 0, INT64_MAX)));
}

Contents paced_contents(const std::string& format, const std::string& name) {
  // Each sample has its own length, so the source has no usual period and no gaps.
  const Source source{.name = name,
                      .timing = Timing::clock,
                      .event = {.period_origin = PeriodOrigin::stated},
                      .max_gap = {MaxGap::Kind::none, 0}};
  return {.format = format,
          .sources = {source},
          .metrics = {Metric::samples(), {"time", "us", Measure::wall}, {"cpu", "nanoseconds"}},
          .default_metric = 1};
}

std::array<Value, 3> paced_values(const Pacer::Tick& tick, Time length, bool is_idle) {
  return {Value::whole(tick.weight), Value::from_billionths(Int128{length} * billion / microsecond),
          Value::whole(is_idle ? 0 : static_cast<std::uint64_t>(length))};
}

}  // namespace stackpipe::v8
