#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/files/file.hpp"
#include "core/files/temporary_folder.hpp"
#include "core/io/byte_source.hpp"

namespace stackpipe {

/// The output of a program that an input is piped through.
class Converter : public ByteSource {
 public:
  /// Returns the program's warning, or "". Valid once its output has been read.
  [[nodiscard]] virtual std::string warning() const = 0;
};

/// A file, or standard input for `-`, decompressed and decoded. Nothing is read until it is asked for.
class Input {
 public:
  /// If `bytes` is given, they are read instead of a file, and `path` only names them.
  explicit Input(const std::string& path, std::string temp_dir = usual_temporary_folder(),
                 std::optional<std::string_view> bytes = {});

  /// Returns the bytes decompressed but not decoded. Call this and the next three only before `text`.
  [[nodiscard]] Lookahead& bytes();
  /// Makes `text` return the bytes as they are, for a binary format.
  void keep_bytes() { keeps_bytes_ = true; }
  /// Returns the absolute path of a regular file with the bytes, for a program that needs such a file. The
  /// input is copied if it is not one itself.
  std::string plain_file();
  using MakeConverter = std::function<std::unique_ptr<Converter>(std::unique_ptr<Lookahead> bytes)>;
  /// Makes `text` return the output of a program. With `is_fed`, the program gets the bytes as its input.
  void convert(const std::string& program, bool is_fed, const MakeConverter& make);

  [[nodiscard]] Lookahead& text();

  /// Returns the bytes as a regular file, for `read_at`. A pipe or a compressed file is copied first, which
  /// uses up `text`.
  [[nodiscard]] const File& seekable();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// How many bytes of the file itself have been read. Any thread may ask.
  [[nodiscard]] std::uint64_t stored_bytes_read() const;

  /// Whether an offset in the text is an offset in the file.
  [[nodiscard]] bool is_plain() const { return text_.get() == untouched_; }
  [[nodiscard]] bool is_piped() const { return converter_ != nullptr; }
  /// Throws a RunError if the file was changed while it was read. Call it after reading.
  void check_unchanged();

  [[nodiscard]] bool has_grown() const;

  /// When the file itself was last written, in nanoseconds since 1970. Nothing for a pipe or for bytes in
  /// memory.
  [[nodiscard]] std::optional<std::int64_t> written_at() const;

  /// Returns the warning of the program that the input was piped through, or "". Valid after reading.
  [[nodiscard]] std::string warning() const;

  /// Skips the next `size` bytes of text. In a plain file this is a seek.
  void skip_text(std::uint64_t size);

 private:
  class Stored;

  std::string path_;
  std::string name_;
  std::string temp_dir_;
  std::optional<File> copy_;
  Stored* stored_;
  Converter* converter_ = nullptr;
  std::unique_ptr<Lookahead> text_;
  const Lookahead* untouched_;
  bool is_decompressed_ = false;
  bool keeps_bytes_ = false;
  bool is_in_memory_ = false;
};

/// Returns all the text of a list or another small input.
std::string read_text_file(const std::string& path);

/// Gives text as UTF-8, with a line feed in each line end and without byte order marks or colour codes.
/// UTF-16 and UTF-32 are known by their BOM. Returns `source` itself if its start needs no change.
std::unique_ptr<Lookahead> decode_text(std::unique_ptr<Lookahead> source);

}  // namespace stackpipe
