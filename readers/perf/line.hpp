#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <variant>

#include "readers/perf/header.hpp"

namespace stackpipe::perf {

/// The start of the line that perf prints when it cannot decode part of a hardware trace.
inline constexpr std::string_view trace_error = "instruction trace error";

/// A parsed `address symbol+0xoffset (module)` line. Only the address is required.
struct FrameLine {
  std::string_view symbol;  ///< The offset is removed.
  std::string_view module;
  bool is_kernel_address = false;
  bool is_inlined = false;
};

/// What `-F srcline` prints under a frame.
struct SourceLine {
  std::string_view file;  ///< Empty if perf did not know the file.
  std::uint32_t line = 0;
  bool is_inlined = false;
};

/// A comment, registers, source code or the like.
struct OtherLine {
  bool ends_sample = false;  ///< The line replaces the blank line after a call chain.
};
struct MalformedLine {};

using Line = std::variant<MalformedLine, Header, FrameLine, SourceLine, OtherLine>;

std::optional<FrameLine> parse_frame(std::string_view text, const Layout& layout);

/// Classifies a non-blank line. The result depends on no other line, so a file can be split at any header.
Line classify(std::string_view line, const Layout& layout);

inline constexpr std::size_t padded_address_end = 17;

/// Whether a line starts as perf prints a frame: with a tab, a hexadecimal number padded to 16 columns, and a
/// space.
inline bool has_padded_address(std::string_view line) {
  if (line.size() <= padded_address_end || line[0] != '\t' || line[padded_address_end] != ' ' ||
      line[padded_address_end - 1] == ' ')
    return false;
  using Bytes [[gnu::vector_size(16)]] = unsigned char;
  Bytes own;
  Bytes before;
  std::memcpy(&own, line.data() + 1, sizeof own);
  std::memcpy(&before, line.data(), sizeof before);

  const auto fits =
      (own - '0' < 10) | (own - 'a' < 6) | ((own == ' ') & ((before == ' ') | (before == '\t')));
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(fits);
  return (halves[0] & halves[1]) == UINT64_MAX;
}

}  // namespace stackpipe::perf
