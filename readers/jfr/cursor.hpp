#pragma once

#include <variant>

#include "readers/shared/byte_cursor.hpp"

namespace stackpipe::jfr {

/// Reads the numbers and texts of a JFR file.
class Cursor : public ByteCursor {
 public:
  using ByteCursor::ByteCursor;

  /// Reads a varint, which stores integers of every size: 7 bits a byte, lowest first, and all 8 of a ninth.
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const auto byte = read<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    return value | std::uint64_t{read<std::uint8_t>()} << 56;
  }

  /// Reads the number of items that follow. Each item must take at least one byte.
  std::uint64_t count() {
    const std::uint64_t items = number();
    if (items > rest().size()) fail("counts more items than it has bytes");
    return items;
  }

  std::uint64_t big_endian(std::size_t size) {
    std::uint64_t value = 0;
    for (const char byte : take(size)) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
  }

  /// Reads a string, which is either returned as UTF-8 or is the key of a string constant.
  std::variant<std::string, std::uint64_t> text();
  void skip_text();
};

}  // namespace stackpipe::jfr
