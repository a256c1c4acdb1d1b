#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/sample.hpp"

namespace stackpipe {

enum class Timing {
  none,      ///< Stacks were merged, and their order means nothing.
  sequence,  ///< In time order, but without times.
  clock,     ///< Each sample has its time.
};

/// What the metric `samples` stands for, from the most to the least trustworthy.
enum class Counting {
  samples,
  records,  ///< The format does not tell how many samples lie behind a record.
  unknown,  ///< The counts are something other than samples, or the spans of a log other than calls.
};

enum class PeriodOrigin {
  unknown,
  estimated,  ///< Guessed from gaps. It lays out timelines, and is no measure of time spent.
  stated,     ///< Given by the file or the user.
};

/// How far apart two samples of a thread may be before it counts as idle between them.
struct MaxGap {
  enum class Kind { periods, duration, none };

  Kind kind = Kind::periods;
  Int128 amount = 5 * billion / 2;  ///< Billionths of a period, or nanoseconds.

  /// Parses `2.5` (periods), `10ms` or `none`.
  static std::optional<MaxGap> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] bool is_exceeded_by(Int128 gap, Time period) const;
};

/// The quantity between two samples, as a format states it: `wall` `nanoseconds`, or `space` `bytes`.
struct PeriodType {
  std::string name;  ///< Empty if the format states none, or if the period is CPU time.
  std::string unit;
  std::uint64_t period = 0;

  friend bool operator==(const PeriodType&, const PeriodType&) = default;
};

/// The warning in the summary and in every output when a source `has_estimated_stacks`.
inline constexpr std::string_view estimated_stacks_note =
    "Stacks are estimates: the input records only calls between pairs of functions.";

inline constexpr std::string_view incomplete_note =
    "Incomplete: the input was cut off, or records of it were skipped.";

/// What triggers a source's samples, such as a timer, a hardware counter or an allocation.
struct Event {
  std::string name{};  ///< Empty if the format does not say.
  /// Where a recording has several events, the indexes of the metrics that this one measures. Empty means
  /// all. `samples` is among them only if it is the default metric and counts this event.
  std::vector<std::size_t> metrics{};
  Counting counting = Counting::samples;
  PeriodOrigin period_origin = PeriodOrigin::unknown;
  Time period = 0;  ///< The usual time between two samples. Each sample also carries its own.
  PeriodType period_type{};
};

/// The samples of one event in one recording. Threads of different sources stay apart.
struct Source {
  std::string name;
  Timing timing = Timing::none;
  Event event{};
  MaxGap max_gap{};
  bool is_call_log = false;   ///< There is a sample for each interval between two call events.
  bool is_baseline = false;   ///< The source belongs to the baseline of a comparison.
  Time earliest = INT64_MAX;  ///< The time of its first sample.
  /// The input has calls between pairs of functions and no stacks, so its stacks were apportioned.
  bool has_estimated_stacks = false;
  /// Equal for the sources of one run of the program, where a comparison keeps runs apart.
  std::uint64_t run = 0;
  /// The recording's start since 1970 and its duration, if the format states them apart from the samples.
  Time recorded_at = 0;
  Time duration = 0;
  /// Some records were lost. Outputs record this if they can, so that no gate judges them later either.
  bool is_incomplete = false;

  /// Whether its spans are calls that can be counted. Spans that were made from samples are not.
  [[nodiscard]] bool has_calls() const { return is_call_log && event.counting != Counting::unknown; }
  [[nodiscard]] bool measures(std::size_t metric) const {
    return event.metrics.empty() || std::ranges::count(event.metrics, metric) > 0;
  }

  /// Takes the earlier `recorded_at` of the two sources, and adds up their durations.
  void add_duration_of(const Source& other);

  /// For recordings that may be of the same time: widens `recorded_at` and `duration` to cover both.
  void span_time_of(const Source& other);

  /// Whether each field is within its range. This validates a source that was loaded from a file.
  [[nodiscard]] bool is_sound(std::size_t metric_count) const;
};

}  // namespace stackpipe
