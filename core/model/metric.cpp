#include "core/model/metric.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe {

std::string describe(const Metric& metric) {
  return printable(metric.unit.empty() ? metric.name : fmt::format("{} ({})", metric.name, metric.unit));
}

AmountFormat::AmountFormat(std::string_view unit)
    : nanoseconds_(nanoseconds_in(unit)), bytes_(bytes_in(unit)), one_(' ' + printable(unit)), many_(one_) {
  if (unit == "samples" || unit == "records" || unit == "counts") one_.pop_back();
}

std::string AmountFormat::operator()(Value amount) const {
  if (nanoseconds_) return format_duration(amount.to_double() * static_cast<double>(*nanoseconds_));
  if (bytes_) return format_size(amount.to_double() * static_cast<double>(*bytes_));
  return group_thousands(amount.to_string()) + (amount == Value::whole(1) ? one_ : many_);
}

}  // namespace stackpipe
