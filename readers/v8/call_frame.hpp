// The fields that all of V8's profiles spell alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/sample.hpp"
#include "core/model/symbols.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe::v8 {

inline constexpr std::int64_t microsecond = 1000;
inline constexpr std::int64_t no_number = INT64_MIN;

/// Both give `no_number` for a text that is none. The text of a time is in microseconds.
std::int64_t id_from(std::string_view text);
Time time_from(std::string_view text);

/// The frame of a `callFrame`. `(root)` has none.
std::optional<FrameId> intern_call_frame(const JsonValue& call, Symbols& symbols);

}  // namespace stackpipe::v8
