#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/io/byte_source.hpp"

namespace stackpipe {

/// A file, or standard input for `-`, unpacked and decoded.
class Input {
 public:
  explicit Input(const std::string& path);

  [[nodiscard]] Lookahead& text() { return *text_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// How many bytes of the file itself have been read. Any thread may ask.
  [[nodiscard]] std::uint64_t stored_bytes_read() const;

  /// Whether an offset in the text is an offset in the file, but for a BOM.
  [[nodiscard]] bool is_plain() const { return is_plain_; }

  /// Passes over the next `size` bytes of text. A plain file is not read for that.
  void skip_text(std::uint64_t size);

 private:
  class Stored;

  std::string name_;
  Stored* stored_;
  std::unique_ptr<Lookahead> text_;
  bool is_plain_;
};

}  // namespace stackpipe
