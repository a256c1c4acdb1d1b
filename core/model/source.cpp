#include "core/model/source.hpp"

#include "core/model/ids.hpp"
#include "core/text/units.hpp"

namespace stackpipe {

std::optional<MaxGap> MaxGap::parse(std::string_view text) {
  constexpr Int128 most_periods = Int128{billion} * billion;
  if (text == "none") return MaxGap{Kind::none, 0};
  if (const auto duration = parse_duration(text)) return MaxGap{Kind::duration, *duration};
  const auto periods = parse_decimal(text);
  if (!periods || periods->billionths < billion || periods->billionths > most_periods) return std::nullopt;
  return MaxGap{Kind::periods, periods->billionths};
}

std::string MaxGap::to_string() const {
  if (kind == Kind::none) return "none";
  return kind == Kind::periods ? format_decimal(amount, 9) : format_decimal(amount, 0) + "ns";
}

bool MaxGap::is_exceeded_by(Int128 gap, Time period) const {
  if (kind == Kind::none) return false;
  return kind == Kind::periods ? gap * billion > amount * period : gap > amount;
}

bool Source::is_sound(std::size_t metric_count) const {
  const auto is_within = [](auto value, auto last) { return index_of(value) <= index_of(last); };
  return is_within(timing, Timing::clock) && is_within(event.counting, Counting::unknown) &&
         is_within(event.period_origin, PeriodOrigin::stated) &&
         is_within(max_gap.kind, MaxGap::Kind::none) && event.period >= 0 && max_gap.amount >= 0 &&
         max_gap.amount <= INT64_MAX &&
         std::ranges::all_of(event.metrics, [&](std::size_t metric) { return metric < metric_count; });
}

void Source::span_time_of(const Source& other) {
  const bool have_dates = recorded_at != 0 && other.recorded_at != 0;
  const Int128 end = std::max(Int128{recorded_at} + duration, Int128{other.recorded_at} + other.duration);
  add_duration_of(other);
  if (have_dates) duration = static_cast<Time>(std::min<Int128>(end - recorded_at, INT64_MAX));
}

void Source::add_duration_of(const Source& other) {
  if (recorded_at == 0 || (other.recorded_at != 0 && other.recorded_at < recorded_at))
    recorded_at = other.recorded_at;
  if (__builtin_add_overflow(duration, other.duration, &duration)) duration = INT64_MAX;
}

}  // namespace stackpipe
