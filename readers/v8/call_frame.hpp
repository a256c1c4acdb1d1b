// The fields that all of V8's profiles spell alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/model/sample.hpp"
#include "core/model/symbols.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe::v8 {

inline constexpr std::int64_t microsecond = 1000;
inline constexpr std::int64_t no_number = INT64_MIN;

/// Both give `no_number` for a text that is none. The text of a time is in microseconds.
std::int64_t id_from(std::string_view text);
Time time_from(std::string_view text);

/// The frame of a `callFrame`. `(root)` has none. V8 counts lines from 0, but in the tree form from 1.
std::optional<FrameId> intern_call_frame(const JsonValue& call, Symbols& symbols,
                                         std::uint32_t first_line = 0);

struct LineTicks {
  std::uint32_t line;  ///< From 1, or 0 where it is not known.
  std::uint32_t ticks;
};

/// How a node's own samples are spread over the lines of its function. Empty if the node does not say.
std::vector<LineTicks> line_ticks_of(const JsonValue& node);

}  // namespace stackpipe::v8
