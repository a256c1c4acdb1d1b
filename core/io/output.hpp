#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/byte_source.hpp"

namespace stackpipe {

class Compressor;
class PendingFile;
class Publication;

/// Where a writer's bytes go: buffered, compressed as the path's ending says, and visible only once
/// published.
class Output {
 public:
  /// With `may_close`, a closed pipe swallows the rest, so that the run's other outputs are still finished.
  /// Without it, writing to one throws ClosedPipe.
  explicit Output(const std::string& path, bool may_close = false);
  /// Sends the bytes to `sink` instead of a file. They are compressed as the ending of `path` says.
  explicit Output(ByteSink sink, const std::string& path = "");
  ~Output();

  [[gnu::always_inline]] Output& operator<<(std::string_view text) {
    if (text.size() >= buffer_.size() - used_) return write_across_blocks(text);
    std::copy(text.begin(), text.end(), buffer_.data() + used_);
    used_ += text.size();
    return *this;
  }

  Output& operator<<(char c) { return *this << std::string_view(&c, 1); }
  Output& operator<<(std::int64_t number);

  /// Writes all that is left. Do so for every output before any is published, as this is what can fail.
  void finish();
  void add_to(Publication& publication) const;

  /// The terminal's width, or 0 if the output is not a terminal.
  [[nodiscard]] std::size_t terminal_columns() const;

  /// The size of the output in bytes. Valid after `finish`.
  [[nodiscard]] std::uint64_t size() const;

 private:
  Output& write_across_blocks(std::string_view text);
  void flush(bool is_last);

  std::unique_ptr<PendingFile> file_;
  ByteSink sink_;
  std::unique_ptr<Compressor> compressor_;
  std::vector<char> buffer_ = std::vector<char>(1 << 12);  ///< Grows once, if the output is not tiny.
  std::size_t used_ = 0;
  std::uint64_t flushed_ = 0;
  bool is_stream_ = true;
  bool may_close_ = false;
  bool is_closed_ = false;
};

/// Puts a file at `path`, whole or not at all, compressed as its ending says.
void write_whole_file(const std::string& path, std::string_view content);

}  // namespace stackpipe
