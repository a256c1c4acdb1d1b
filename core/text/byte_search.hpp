#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace stackpipe {

/// Writes the offset of each `byte` in `text`, which is under 4 GiB, to the front of `offsets`, and returns
/// how many there are. `offsets` grows as needed and never shrinks, so that it can be used again.
using ByteSearch = std::size_t (*)(std::string_view text, char byte, std::vector<std::uint32_t>& offsets);

/// The searches that this processor can run: the portable one first, the fastest last.
const std::vector<ByteSearch>& byte_searches();

inline std::size_t find_all(std::string_view text, char byte, std::vector<std::uint32_t>& offsets) {
  static const ByteSearch fastest = byte_searches().back();
  return fastest(text, byte, offsets);
}

}  // namespace stackpipe
