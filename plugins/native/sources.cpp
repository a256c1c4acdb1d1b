#include "plugins/native/declaration.hpp"
#include "plugins/native/instance.hpp"

namespace stackpipe::native {

void apply_flags(std::uint32_t flags, Source& source) {
  source.timing = (flags & SP_HAS_TIMES) != 0  ? Timing::clock
                  : (flags & SP_IN_ORDER) != 0 ? Timing::sequence
                                               : Timing::none;
  if ((flags & SP_NOT_SAMPLED) != 0) source.event.counting = Counting::records;
}

Source source_from(const sp_source& given, const std::string& input_name, std::size_t metric_count) {
  const auto has = [&](std::uint32_t flag) { return (given.flags & flag) != 0; };
  const auto text = [](sp_text bytes) { return std::string(checked_view(bytes)); };
  const std::span metrics = required(given.metrics, given.metric_count);
  if (has(SP_SOURCE_BASELINE | SP_SOURCE_CALLS))
    throw Fault("the pipeline says what is a baseline, and expect_calls what is a log of calls");
  const auto max_gap = given.max_gap.size == 0 ? std::optional(MaxGap{}) : MaxGap::parse(text(given.max_gap));
  if (!max_gap) throw Fault("a source's max_gap must be " + max_gap_option().form);
  Source source{
      .name = given.name.size == 0 ? input_name : text(given.name),
      .event = {.name = text(given.event),
                .metrics = {metrics.begin(), metrics.end()},
                .period_origin = has(SP_SOURCE_ESTIMATED_PERIOD)                    ? PeriodOrigin::estimated
                                 : has(SP_SOURCE_STATED_PERIOD) || given.period > 0 ? PeriodOrigin::stated
                                                                                    : PeriodOrigin::unknown,
                .period = given.period,
                .period_type = {text(given.period_type), text(given.period_unit), given.period_amount}},
      .max_gap = *max_gap,
      .recorded_at = given.recorded_at,
      .duration = given.duration};
  apply_flags(given.flags, source);
  if (has(SP_SOURCE_ODD_COUNTS)) source.event.counting = Counting::unknown;
  source.has_estimated_stacks = has(SP_SOURCE_ESTIMATED_STACKS);
  source.is_incomplete = has(SP_SOURCE_INCOMPLETE);
  if (!source.is_sound(metric_count))
    throw Fault("a source has a negative period, or a metric that add_metric has not added");
  return source;
}

sp_source public_source(const Source& source, const std::string& max_gap) {
  const auto flag = [](bool is_set, int value) { return is_set ? static_cast<std::uint32_t>(value) : 0; };
  const std::uint32_t flags =
      flag(source.timing == Timing::sequence, SP_IN_ORDER) |
      flag(source.timing == Timing::clock, SP_HAS_TIMES) |
      flag(source.event.counting == Counting::records, SP_NOT_SAMPLED) |
      flag(source.event.counting == Counting::unknown, SP_SOURCE_ODD_COUNTS) |
      flag(source.is_baseline, SP_SOURCE_BASELINE) | flag(source.is_call_log, SP_SOURCE_CALLS) |
      flag(source.has_estimated_stacks, SP_SOURCE_ESTIMATED_STACKS) |
      flag(source.is_incomplete, SP_SOURCE_INCOMPLETE) |
      flag(source.event.period_origin == PeriodOrigin::stated, SP_SOURCE_STATED_PERIOD) |
      flag(source.event.period_origin == PeriodOrigin::estimated, SP_SOURCE_ESTIMATED_PERIOD);
  const PeriodType& type = source.event.period_type;
  return {sizeof(sp_source),
          flags,
          text_of(source.name),
          text_of(source.event.name),
          source.event.metrics.data(),
          source.event.metrics.size(),
          source.event.period,
          text_of(max_gap),
          text_of(type.name),
          text_of(type.unit),
          type.period,
          source.recorded_at,
          source.duration};
}

}  // namespace stackpipe::native
