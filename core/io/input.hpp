#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/io/byte_source.hpp"
#include "core/io/file.hpp"
#include "core/io/temporary_folder.hpp"

namespace stackpipe {

struct ChildSetup;

/// A file, or standard input for `-`, unpacked and decoded. Nothing is read until it is asked for.
class Input {
 public:
  explicit Input(const std::string& path, std::string temp_dir = usual_temporary_folder());

  /// Unpacked, but not decoded. This and the next two are for before the first call of `text`.
  [[nodiscard]] Lookahead& bytes();
  /// Has `text` give the bytes as they are, for a binary format.
  void keep_bytes() { keeps_bytes_ = true; }
  /// The absolute path of a regular file with the bytes, and with `ending`, for a program that takes no
  /// other. It is a copy where the input is not such a file.
  std::string plain_file(const std::string& ending);
  /// Has `text` give the output of a program, which gets the bytes if it is fed.
  void pipe_through(const ChildSetup& setup);

  [[nodiscard]] Lookahead& text();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// How many bytes of the file itself have been read. Any thread may ask.
  [[nodiscard]] std::uint64_t stored_bytes_read() const;

  /// Whether an offset in the text is an offset in the file, but for a BOM.
  [[nodiscard]] bool is_plain() const { return text_.get() == untouched_; }
  [[nodiscard]] bool is_piped() const { return piped_ != nullptr; }
  /// At the end: throws a RunError if the file was changed meanwhile.
  void check_unchanged();

  /// At the end: what the program that it was piped through had to say, or that the file grew; else empty.
  [[nodiscard]] std::string warning() const;

  /// Passes over the next `size` bytes of text. A plain file is not read for that.
  void skip_text(std::uint64_t size);

 private:
  class Stored;
  class Piped;

  std::string path_;
  std::string name_;
  std::string temp_dir_;
  std::optional<File> copy_;
  std::optional<TemporaryFolder> link_folder_;
  Stored* stored_;
  Piped* piped_ = nullptr;
  std::unique_ptr<Lookahead> text_;
  const Lookahead* untouched_;
  bool is_decompressed_ = false;
  bool keeps_bytes_ = false;
};

/// All the text of a list or another small input.
std::string read_text_file(const std::string& path);

}  // namespace stackpipe
