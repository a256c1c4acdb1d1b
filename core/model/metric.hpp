#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model/value.hpp"

namespace stackpipe {

/// What a metric measures. Metrics of one measure can be added up and compared, whatever their names and
/// units. Stored files hold these numbers.
enum class Measure : std::uint8_t {
  unstated,  ///< The reader leaves it to the metric's name. Opening an input replaces this.
  other,     ///< None of those below, or not known.
  cpu,
  wall,
  off_cpu,
  lock,
  bytes_allocated,
  objects_allocated,
  bytes_in_use,
  objects_in_use,
};

inline bool is_known(Measure measure) {
  return measure > Measure::other && measure <= Measure::objects_in_use;
}

/// Something that samples measure, such as `cpu` in `nanoseconds`.
struct Metric {
  std::string name;
  std::string unit;  ///< Empty where the name says it all, as for `page-faults`.
  Measure measure = Measure::unstated;

  static Metric samples() { return {"samples", "", Measure::other}; }
  /// The number of calls from a sample's second innermost function to its innermost, in estimated stacks.
  static Metric calls() { return {"calls", ""}; }
  friend bool operator==(const Metric& a, const Metric& b) { return a.name == b.name && a.unit == b.unit; }
};

/// The name with the unit: "cpu (nanoseconds)". Safe to print.
std::string describe(const Metric& metric);

/// Spells amounts of one unit for people to read: "326.7 ms", "3.4 MiB", "6,606 page-faults". Safe to print.
class AmountFormat {
 public:
  explicit AmountFormat(std::string_view unit);
  std::string operator()(Value amount) const;

 private:
  std::optional<std::int64_t> nanoseconds_;
  std::optional<std::int64_t> bytes_;
  std::string one_;
  std::string many_;
};

inline std::string format_amount(Value amount, std::string_view unit) { return AmountFormat(unit)(amount); }

}  // namespace stackpipe
