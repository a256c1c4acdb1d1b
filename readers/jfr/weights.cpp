#include "readers/jfr/weights.hpp"

#include <array>

#include "core/text/strings.hpp"
#include "core/text/units.hpp"

namespace stackpipe::jfr {

std::string event_in(const Options& options) {
  const std::string& given = options.text("event");
  return given.empty() ? std::string(usual_event) : contains(given, ".") ? given : "jdk." + given;
}

Metric Weight::metric() const {
  return {std::string(metric_name),
          kind == Kind::bytes   ? "bytes"
          : kind == Kind::count ? ""
                                : "nanoseconds",
          measure};
}

std::optional<Value> Weight::parse(std::string_view text) const {
  Value sum;
  do {
    // The JDK prints its locale's decimal mark, and no mark between thousands.
    const auto number = parse_decimal(replaced(take_word(text), ",", "."));
    const std::string_view unit = take_word(text);
    std::optional<std::int64_t> scale;
    if (kind == Kind::count && unit.empty()) scale = 1;
    if (kind == Kind::bytes) scale = bytes_in(unit);
    if (kind == Kind::duration || kind == Kind::cpu_time)
      scale = unit == "d" ? 86'400 * billion : nanoseconds_in(unit);
    const auto amount = number && scale ? scale_to_whole(*number, *scale) : std::nullopt;
    if (!amount || *amount < 0) return std::nullopt;
    sum += Value::whole(static_cast<std::uint64_t>(*amount));
  } while (!trim(text).empty());
  return sum;
}

std::optional<Weight> weight_of(std::string_view event, bool has_duration) {
  using enum Weight::Kind;
  constexpr std::array<std::pair<std::string_view, Weight>, 10> known{{
      {"jdk.CPUTimeSample", {"samplingPeriod", cpu_time, "cpu"}},
      {"jdk.ObjectAllocationSample", {"weight", bytes, "allocated"}},
      // The allocation that needed a new TLAB stands for all the allocations that fill that buffer.
      {"jdk.ObjectAllocationInNewTLAB", {"tlabSize", bytes, "allocated"}},
      {"jdk.ObjectAllocationOutsideTLAB", {"allocationSize", bytes, "allocated"}},
      {"jdk.AllocationRequiringGC", {"size", bytes, "allocated"}},
      {malloc_event, {"size", bytes, "allocated"}},
      {"profiler.LiveObject", {"allocationSize", bytes, "allocated", "", Measure::bytes_in_use}},
      {"jdk.JavaMonitorEnter", {"duration", duration, "lock", "BLOCKED"}},
      {"jdk.ThreadPark", {"duration", duration, "park", "WAITING"}},
      {"profiler.WallClockSample", {"samples", count, "samples"}},
  }};
  for (const auto& [name, weight] : known) {
    if (name == event) return weight;
  }
  // The duration of a jdk.OldObjectSample is the age of its object, and so not a weight.
  if (!has_duration || event == "jdk.OldObjectSample") return std::nullopt;
  return Weight{"duration", duration, "duration"};
}

}  // namespace stackpipe::jfr
