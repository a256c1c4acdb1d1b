#pragma once

#include <functional>
#include <memory>

#include "core/io/byte_source.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe {

/// The fast way through a long JSON array: it is cut into pieces where an item seems to end, and those are
/// parsed in parallel. A cut that was wrong is mended. Whatever else is in the way, such as a mistake, a huge
/// or deep item or the array's end, is left to the caller's own parser.
struct ArrayItems {
  struct Item {
    const JsonValue& value;
    std::string_view text;
    std::uint64_t first_line;  ///< From 0, at the start of `text` below.
    std::uint64_t last_line;
  };

  /// How far it came. That is just after a comma, or the very start.
  struct Progress {
    std::uint64_t bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t last_line_start = 0;  ///< An offset, if `lines` is not 0.
  };

  unsigned jobs = 1;
  std::size_t deepest;  ///< How far an item may nest.
  std::size_t piece_size = 1 << 16;

  struct Pieces;
  std::shared_ptr<Pieces> pieces{};  ///< They keep their memory from one array to the next.

  /// `text` starts where an item does, and `input` goes on from its end. Afterwards `text` is what was read
  /// and not used. `visit` gets the items in order, on one thread at a time.
  Progress read(std::string& text, ByteSource& input, const std::function<void(const Item&)>& visit);
};

}  // namespace stackpipe
