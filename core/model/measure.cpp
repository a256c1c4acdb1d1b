#include "core/model/measure.hpp"

#include <algorithm>
#include <array>

#include "core/model/ids.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

struct MeasureRow {
  Measure measure;
  std::string_view words;
  std::string_view unit;
  std::array<std::string_view, 4> names;  ///< The first is the common one.
};

constexpr std::array<MeasureRow, 8> measure_rows{{
    {Measure::cpu, "CPU time", "nanoseconds", {"cpu", "cpu-clock", "task-clock", "cpu-time"}},
    {Measure::wall, "wall time", "nanoseconds", {"wall"}},
    {Measure::off_cpu, "time off the CPU", "nanoseconds", {"off-cpu", "offcpu-time", "off_cpu"}},
    {Measure::lock, "lock waits", "nanoseconds", {"lock", "delay"}},
    {Measure::bytes_allocated, "bytes allocated", "bytes", {"alloc_space", "allocated", "allocated_space"}},
    {Measure::objects_allocated, "objects allocated", "", {"alloc_objects", "allocated_objects"}},
    {Measure::bytes_in_use, "bytes in use", "bytes", {"inuse_space", "live"}},
    {Measure::objects_in_use, "objects in use", "", {"inuse_objects"}},
}};

const MeasureRow& row_of(Measure measure) {
  return measure_rows.at(index_of(measure) - index_of(Measure::cpu));
}

}  // namespace

Metric common_metric(Measure measure) {
  return {std::string(row_of(measure).names[0]), std::string(row_of(measure).unit), measure};
}

std::vector<std::string> measure_names() {
  std::vector<std::string> names;
  names.reserve(measure_rows.size());
  for (const MeasureRow& row : measure_rows) names.emplace_back(row.names[0]);
  return names;
}

Measure measure_named(std::string_view name) {
  for (const MeasureRow& row : measure_rows) {
    if (!name.empty() && std::ranges::count(row.names, name) > 0) return row.measure;
  }
  return Measure::other;
}

std::optional<std::int64_t> size_of_unit(std::string_view unit, Measure measure) {
  if (!is_known(measure)) return std::nullopt;
  const std::string_view common = row_of(measure).unit;
  if (common.empty())
    return unit.empty() || unit == "objects" || unit == "count" ? std::optional(1) : std::nullopt;
  return common == "bytes" ? bytes_in(unit) : nanoseconds_in(unit);
}

Measure measure_of(const Metric& metric) {
  const Measure measure = metric.measure == Measure::unstated ? measure_named(metric.name) : metric.measure;
  return size_of_unit(metric.unit, measure) ? measure : Measure::other;
}

std::optional<std::size_t> find_metric(const std::vector<Metric>& metrics, std::string_view name) {
  auto found = std::ranges::find(metrics, name, &Metric::name);
  if (const Measure meant = measure_named(name); found == metrics.end() && is_known(meant))
    found = std::ranges::find(metrics, meant, &Metric::measure);
  if (found == metrics.end()) return std::nullopt;
  return static_cast<std::size_t>(found - metrics.begin());
}

std::string_view in_words(Measure measure) { return is_known(measure) ? row_of(measure).words : ""; }

}  // namespace stackpipe
