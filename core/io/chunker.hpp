#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/io/byte_source.hpp"

namespace stackpipe {

/// A piece of text that holds whole records. Its buffer is kept for the next piece.
struct Chunk {
  std::vector<char> buffer;
  std::size_t size = 0;
  bool is_last = false;
  bool is_cut = false;      ///< The input is known to stop short after this.
  std::string broken_line;  ///< If so, the start of a line that it did not finish.

  [[nodiscard]] std::string_view text() const { return {buffer.data(), size}; }
};

inline constexpr std::size_t longest_record = 1 << 28;

/// Thrown without a place, for the engine to add.
class RecordTooLong : public RunError {
 public:
  RecordTooLong() : RunError("a record is longer than the limit of 256 MiB") {}
};

/// Cuts text into chunks between records. Where it cuts depends on the text and the chunk size alone.
class Chunker {
 public:
  using StartsRecord = std::function<bool(std::string_view line, std::string_view previous)>;

  /// Small enough to be parsed while it is still in the processor's cache.
  static constexpr std::size_t usual_size = 1 << 18;

  Chunker(ByteSource& source, StartsRecord starts_record, std::size_t size = usual_size)
      : source_(source), starts_record_(std::move(starts_record)), size_(size) {}

  /// False when the text is used up.
  bool next(Chunk& chunk);

 private:
  [[nodiscard]] std::size_t last_record_start(std::string_view text) const;

  ByteSource& source_;
  StartsRecord starts_record_;
  std::size_t size_;
  std::string carried_;
  bool ended_ = false;
};

}  // namespace stackpipe
