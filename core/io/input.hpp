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
  /// At the end: what the program had to say, or nothing.
  [[nodiscard]] virtual std::string warning() const = 0;
};

/// A file, or standard input for `-`, decompressed and decoded. Nothing is read until it is asked for.
class Input {
 public:
  /// With `bytes`, it is those, and `path` only names them.
  explicit Input(const std::string& path, std::string temp_dir = usual_temporary_folder(),
                 std::optional<std::string_view> bytes = {});

  /// Decompressed, but not decoded. This and the next three are for before the first call of `text`.
  [[nodiscard]] Lookahead& bytes();
  /// Has `text` give the bytes as they are, for a binary format.
  void keep_bytes() { keeps_bytes_ = true; }
  /// The absolute path of a regular file with the bytes, for a program that takes no
  /// other. It is a copy where the input is not such a file.
  std::string plain_file();
  using MakeConverter = std::function<std::unique_ptr<Converter>(std::unique_ptr<Lookahead> bytes)>;
  /// Has `text` give the output of a program, which reads the bytes if it is fed.
  void convert(const std::string& program, bool is_fed, const MakeConverter& make);

  [[nodiscard]] Lookahead& text();

  /// The bytes as a regular file, for `read_at`. A pipe or a compressed file is copied first, which uses up
  /// `text`.
  [[nodiscard]] const File& seekable();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// How many bytes of the file itself have been read. Any thread may ask.
  [[nodiscard]] std::uint64_t stored_bytes_read() const;

  /// Whether an offset in the text is an offset in the file.
  [[nodiscard]] bool is_plain() const { return text_.get() == untouched_; }
  [[nodiscard]] bool is_piped() const { return converter_ != nullptr; }
  /// At the end: throws a RunError if the file was changed meanwhile.
  void check_unchanged();

  [[nodiscard]] bool has_grown() const;

  /// When the file itself was last written, in nanoseconds since 1970. Nothing for a pipe or for bytes in
  /// memory.
  [[nodiscard]] std::optional<std::int64_t> written_at() const;

  /// At the end: what the program that it was piped through had to say; else empty.
  [[nodiscard]] std::string warning() const;

  /// Passes over the next `size` bytes of text. A plain file is not read for that.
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

/// All the text of a list or another small input.
std::string read_text_file(const std::string& path);

}  // namespace stackpipe
