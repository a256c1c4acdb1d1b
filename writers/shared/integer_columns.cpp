#include "writers/shared/integer_columns.hpp"

#include <fmt/core.h>

#include "core/text/units.hpp"

namespace stackpipe {

std::int64_t IntegerColumn::whole_value(Value value, const WriterContext& context, std::string_view format) {
  const Metric& described = context.profile.metrics[metric];
  Int128 exact = 0;
  if (__builtin_mul_overflow(value.billionths(), scale, &exact) || exact / billion >= INT64_MAX)
    throw RunError(
        fmt::format("a value of {} is too large for {}, which has 63 bits", describe(described), format));
  if (exact % billion != 0 && unit != "nanoseconds")
    context.notes.warn(
        fmt::format("{} has no fractions, so values of {} are rounded, in a way that keeps their total",
                    format, describe(described)));
  const Int128 whole = (exact + carried + billion / 2) / billion;
  carried += exact - whole * billion;
  return static_cast<std::int64_t>(whole);
}

std::vector<IntegerColumn> integer_columns(const WriterContext& context) {
  const ProfileTables& profile = context.profile;
  const bool counts_records = profile.unit_of(0) != "samples" && context.metric != 0;
  std::vector<IntegerColumn> columns;
  for (std::size_t metric = counts_records ? 1 : 0; metric < profile.metrics.size(); ++metric) {
    const auto& [name, unit, measure] = profile.metrics[metric];
    const auto time = nanoseconds_in(unit);
    const auto size = bytes_in(unit);
    columns.push_back({metric, name,
                       time           ? "nanoseconds"
                       : size         ? "bytes"
                       : unit.empty() ? "count"
                                      : unit,
                       time.value_or(size.value_or(1))});
  }
  return columns;
}

PeriodType period_type_of(const WriterContext& context, std::vector<Source> sources,
                          std::span<const IntegerColumn> columns) {
  std::erase_if(sources, [](const Source& source) { return source.is_baseline; });
  const Event& first = sources[0].event;
  const auto all_have = [&](auto test) { return std::ranges::all_of(sources, test, &Source::event); };
  PeriodType type = first.period_type;
  const bool share_a_type = !type.name.empty() && all_have([&](const Event& event) {
    return event.period_type.name == type.name && event.period_type.unit == type.unit;
  });
  if (share_a_type) {
    if (!all_have([&](const Event& event) { return event.period_type == type; })) type.period = 0;
    return type;
  }
  const bool has_period =
      first.period > 0 && all_have([&](const Event& event) {
        return event.period_origin == PeriodOrigin::stated && event.period == first.period;
      });
  if (!has_period) return {columns.back().name, columns.back().unit};
  const std::string& shown = context.profile.metrics[context.profile.default_metric].name;
  const auto wall = std::ranges::find_if(columns, [&](const IntegerColumn& column) {
    // Samples of CPU time may count into the wall time too.
    return column.name.starts_with("wall") && (first.metrics.empty() || column.name == shown);
  });
  return {wall != columns.end() ? wall->name : "cpu", "nanoseconds",
          static_cast<std::uint64_t>(first.period)};
}

}  // namespace stackpipe
