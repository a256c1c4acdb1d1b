// Tells the kinds of trace event apart.
#pragma once

#include <cstddef>

#include "readers/json/parser.hpp"

namespace stackpipe::chrome {

/// Some writers end the array with an empty object, so that every real event can have a trailing comma.
inline bool is_filler(const JsonValue& event) {
  return event.kind == JsonValue::Kind::object && event.extent == 1;
}

/// Returns 'B', 'E' or 'X' if the event is a slice or one end of a slice, and otherwise 0.
char call_phase(const JsonValue& event);

enum class ProfilePart {
  none,
  start,  ///< `Profile`, on the profiled thread.
  chunk,  ///< `ProfileChunk`, on any thread of the process.
  whole,  ///< `CpuProfile`, which holds what a .cpuprofile does.
};

ProfilePart profile_part(const JsonValue& event);

inline const JsonValue* data_of(const JsonValue& event) { return member_of(event.find("args"), "data"); }

/// How many of V8's samples an event holds.
std::size_t count_samples(const JsonValue& event);

}  // namespace stackpipe::chrome
