#include "core/model/metric.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"

namespace stackpipe {

std::string describe(const Metric& metric) {
  return printable(metric.unit.empty() ? metric.name : fmt::format("{} ({})", metric.name, metric.unit));
}

std::string format_amount(Value amount, std::string_view unit) {
  if (const auto size = nanoseconds_in(unit)) {
    return format_duration(amount.to_double() * static_cast<double>(*size));
  }
  if (const auto size = bytes_in(unit)) return format_size(amount.to_double() * static_cast<double>(*size));
  if (amount == Value::whole(1) && (unit == "samples" || unit == "records" || unit == "counts")) {
    consume_suffix(unit, "s");
  }
  return fmt::format("{} {}", group_thousands(amount.to_string()), printable(unit));
}

}  // namespace stackpipe
