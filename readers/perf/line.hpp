#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "readers/perf/header.hpp"

namespace stackpipe::perf {

/// How a line starts where perf could not decode a part of a hardware trace.
inline constexpr std::string_view trace_error = "instruction trace error";

/// `address symbol+0xoffset (module)`, of which only the address is sure to be there.
struct FrameLine {
  std::string_view symbol;  ///< Without the offset.
  std::string_view module;
  bool is_kernel_address = false;
  bool is_inlined = false;
};

/// What `-F srcline` prints under a frame.
struct SourceLine {
  std::string_view file;  ///< Empty where perf did not know.
  std::uint32_t line = 0;
  bool is_inlined = false;
};

/// A comment, registers, source code or the like.
struct OtherLine {
  bool ends_sample = false;  ///< It stands in place of the blank line after a call chain.
};
struct MalformedLine {};

using Line = std::variant<MalformedLine, Header, FrameLine, SourceLine, OtherLine>;

std::optional<FrameLine> parse_frame(std::string_view text, const Layout& layout);

/// What a line that is not blank is. No other line bears on that, so a file can be cut at any header.
Line classify(std::string_view line, const Layout& layout);

}  // namespace stackpipe::perf
