#pragma once

#include <optional>
#include <string_view>

#include "core/component/options.hpp"
#include "core/model/metric.hpp"
#include "core/model/source.hpp"

namespace stackpipe::jfr {

inline constexpr std::string_view usual_event = "jdk.ExecutionSample";
inline constexpr std::string_view malloc_event = "profiler.Malloc";
inline constexpr std::string_view free_event = "profiler.Free";
/// What async-profiler gives as the state of a sample of CPU time.
inline constexpr std::string_view cpu_sample_state = "STATE_DEFAULT";

/// Returns the event type that the option `event` names, or else `usual_event`.
std::string event_in(const Options& options);

/// The field that holds an event's weight, such as a size or a duration.
struct Weight {
  enum class Kind { count, bytes, duration, cpu_time };

  std::string_view field;
  Kind kind;
  std::string_view metric_name;
  std::string_view state{};  ///< The thread's state during the event, if the event is a wait.
  Measure measure = Measure::unstated;

  [[nodiscard]] Metric metric() const;

  /// Parses the field's value as `jfr print` spells it, such as `64.0 MB` or `2 m 3 s`.
  [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
};

/// Sets up a source whose events are whole waits, each of which lasts exactly its own duration.
inline void describe_waits(Source& source) {
  source.event.counting = Counting::records;
  source.event.period_origin = PeriodOrigin::stated;
  source.event.period = 0;
}

/// Returns nullopt for an event type that is only counted. `has_duration` says whether it has that field.
std::optional<Weight> weight_of(std::string_view event, bool has_duration);

}  // namespace stackpipe::jfr
