#pragma once

#include <functional>
#include <memory>

#include "core/io/byte_source.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe {

/// The fast path for a long JSON array. The text is cut into pieces where an item seems to end, and the
/// pieces are parsed in parallel. A wrong cut is repaired. Anything else, such as a syntax error, a huge or
/// deep item or the array's end, is left to the caller's own parser.
struct ArrayItems {
  struct Item {
    const JsonValue& value;
    std::string_view text;
    std::uint64_t first_line;  ///< Counted from 0 at the start of the text given to `read`.
    std::uint64_t last_line;
  };

  /// How much input `read` consumed. It stops just after a comma, or at the very start.
  struct Progress {
    std::uint64_t bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t last_line_start = 0;  ///< A byte offset, valid only if `lines` is not 0.
  };

  unsigned jobs = 1;
  std::size_t deepest;  ///< How far an item may nest.
  std::size_t piece_size = 1 << 16;

  struct Pieces;
  std::shared_ptr<Pieces> pieces{};  ///< Buffers that are reused from one array to the next.

  /// `text` must start at an item, and `input` continues it. On return, `text` holds the bytes that were read
  /// but not consumed. `visit` gets the items in order, on one thread at a time.
  Progress read(std::string& text, ByteSource& input, const std::function<void(const Item&)>& visit);
};

}  // namespace stackpipe
