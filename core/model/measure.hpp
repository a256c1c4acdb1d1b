#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/model/metric.hpp"

namespace stackpipe {

/// The metric in which amounts of a measure are added up, such as `cpu` in nanoseconds. Its name is also the
/// measure's.
Metric common_metric(Measure measure);

/// The names of all measures, for an option's choices.
std::vector<std::string> measure_names();

/// The measure that profilers mean by a metric's name, such as `cpu` for `task-clock`. Else `other`.
Measure measure_named(std::string_view name);

/// Returns how many nanoseconds, bytes or objects one `unit` is, if it is a unit of that measure.
std::optional<std::int64_t> size_of_unit(std::string_view unit, Measure measure);

/// What a metric is stated to measure, or else what its name means. It is `other` if the unit does not fit.
Measure measure_of(const Metric& metric);

/// Returns the index of the metric with this name, or else of the one that measures what the name means.
std::optional<std::size_t> find_metric(const std::vector<Metric>& metrics, std::string_view name);

/// "CPU time", for messages. Empty for `other`.
std::string_view in_words(Measure measure);

}  // namespace stackpipe
