#pragma once

#include <optional>
#include <string_view>

#include "core/model/metric.hpp"

namespace stackpipe::jfr {

/// The field that says how much an event stands for.
struct Weight {
  enum class Kind { count, bytes, duration };

  std::string_view field;
  Kind kind;
  std::string_view metric_name;
  std::string_view state{};  ///< Of the thread, during a wait.

  [[nodiscard]] Metric metric() const;

  /// The field's value as `jfr print` spells it, such as `64.0 MB` or `2 m 3 s`.
  [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
};

/// Nothing for an event that counts once. `has_duration` says whether events of the type show that field.
std::optional<Weight> weight_of(std::string_view event, bool has_duration);

}  // namespace stackpipe::jfr
