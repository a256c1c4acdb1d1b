// What the writer `firefox` and the reader agree on.
#pragma once

#include <string_view>

#include "core/text/units.hpp"

namespace stackpipe::firefox {

/// The line break tells our files from copies that the Firefox Profiler has saved again.
inline constexpr std::string_view own_start = "{\"meta\":\n{\"stackpipe\":";

/// The profiler shows no sample without a frame, and no label for a thread without a name.
inline constexpr std::string_view empty_stack_name = "[empty]";
inline constexpr std::string_view unnamed_thread_name = "[unnamed]";

/// The format has weights in milliseconds, in bytes, and without a unit.
struct WeightUnit {
  std::string_view type;
  Int128 factor;  ///< The weight of one unit of the metric, in billionths.
};

inline WeightUnit weight_unit_for(std::string_view unit) {
  if (const auto nanoseconds = nanoseconds_in(unit)) return {"tracing-ms", Int128{*nanoseconds} * 1000};
  if (const auto bytes = bytes_in(unit)) return {"bytes", Int128{*bytes} * billion};
  return {"samples", billion};
}

}  // namespace stackpipe::firefox
