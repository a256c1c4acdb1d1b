#pragma once

#include <optional>
#include <string_view>

#include "core/component/options.hpp"
#include "core/model/metric.hpp"
#include "core/model/source.hpp"

namespace stackpipe::jfr {

inline constexpr std::string_view usual_event = "jdk.ExecutionSample";
/// What async-profiler gives as the state of a sample of CPU time.
inline constexpr std::string_view cpu_sample_state = "STATE_DEFAULT";

/// The type that the option `event` names, or the usual one.
std::string event_in(const Options& options);

/// The field that says how much an event stands for.
struct Weight {
  enum class Kind { count, bytes, duration, cpu_time };

  std::string_view field;
  Kind kind;
  std::string_view metric_name;
  std::string_view state{};  ///< Of the thread, during a wait.

  [[nodiscard]] Metric metric() const;

  /// The field's value as `jfr print` spells it, such as `64.0 MB` or `2 m 3 s`.
  [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
};

/// For events that are each a whole wait, which lasts just as long as it says.
inline void describe_waits(Source& source) {
  source.event.counting = Counting::records;
  source.event.period_origin = PeriodOrigin::stated;
  source.event.period = 0;
}

/// Nothing for an event that counts once. `has_duration` says whether events of the type show that field.
std::optional<Weight> weight_of(std::string_view event, bool has_duration);

}  // namespace stackpipe::jfr
