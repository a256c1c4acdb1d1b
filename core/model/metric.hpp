#pragma once

#include <string>
#include <string_view>

#include "core/model/value.hpp"

namespace stackpipe {

/// Something that samples measure, such as `cpu` in `nanoseconds`.
struct Metric {
  std::string name;
  std::string unit;  ///< Empty where the name says it all, as for `page-faults`.

  static Metric samples() { return {"samples", ""}; }
  friend bool operator==(const Metric&, const Metric&) = default;
};

/// The name with the unit: "cpu (nanoseconds)". Safe to print.
std::string describe(const Metric& metric);

/// An amount for people to read: "326.7 ms", "3.4 MiB", "6,606 page-faults". Safe to print.
std::string format_amount(Value amount, std::string_view unit);

}  // namespace stackpipe
