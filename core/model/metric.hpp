#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model/value.hpp"

namespace stackpipe {

/// Something that samples measure, such as `cpu` in `nanoseconds`.
struct Metric {
  std::string name;
  std::string unit;  ///< Empty where the name says it all, as for `page-faults`.

  static Metric samples() { return {"samples", ""}; }
  /// The number of calls from a sample's second innermost function to its innermost, in estimated stacks.
  static Metric calls() { return {"calls", ""}; }
  friend bool operator==(const Metric&, const Metric&) = default;
};

/// The name with the unit: "cpu (nanoseconds)". Safe to print.
std::string describe(const Metric& metric);

/// Returns "+12.5%", "new", "gone" or "same".
std::string describe_change(Value before, Value after);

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
