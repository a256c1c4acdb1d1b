#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/io/byte_source.hpp"
#include "core/limits.hpp"

namespace stackpipe {

/// A piece of text that holds whole records. Its buffer is kept for the next piece.
struct Chunk {
  std::vector<char> buffer;
  std::size_t size = 0;
  bool is_last = false;
  bool is_cut = false;      ///< The input is known to be cut off after this chunk.
  std::string broken_line;  ///< With `is_cut`, the incomplete last line.

  [[nodiscard]] std::string_view text() const { return {buffer.data(), size}; }
};

/// Returns the start of the line that ends with the line feed at `end`.
inline std::size_t line_start(std::string_view text, std::size_t end) {
  return text.substr(0, end).rfind('\n') + 1;
}

/// Cuts text into chunks between records. Where it cuts depends on the text and the chunk size alone.
class Chunker {
 public:
  /// Gets whole lines that start at a record. Returns where the last record starts, or 0 to ask for more.
  using FindCut = std::function<std::size_t(std::string_view lines)>;

  /// Small enough to be parsed while it is still in the processor's cache.
  static constexpr std::size_t usual_size = 1 << 18;

  Chunker(ByteSource& source, FindCut find_cut, const Limit& record, std::size_t size = usual_size)
      : source_(source), find_cut_(std::move(find_cut)), record_(record), size_(size) {}

  /// Returns false at the end of the text. For a record that is too long it throws a LimitAtLine, whose line
  /// counts from the end of the last chunk.
  bool next(Chunk& chunk);

 private:
  ByteSource& source_;
  FindCut find_cut_;
  Limit record_;
  std::size_t size_;
  std::string carried_;
  bool ended_ = false;
};

}  // namespace stackpipe
