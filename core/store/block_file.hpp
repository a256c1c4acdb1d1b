#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/files/file.hpp"

namespace stackpipe {

/// A stretch of a block file, in bytes.
struct Extent {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// Checksummed blocks on disk. The file is made with the first block, and has no name unless it is saved.
class BlockFile {
 public:
  static constexpr std::size_t usual_block_size = 1 << 15;

  explicit BlockFile(std::string folder) : folder_(std::move(folder)) {}

  /// Whether a file starts with a sound block, as one that `save` left does.
  static bool is_one(const std::string& path);

  void append(std::string_view block);
  /// Takes the first block off `rest`.
  void read(Extent& rest, std::string& block) const;
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// For checkpoints: makes all blocks lie safely at `path`.
  void save(const std::string& path);
  /// Goes on after the first `size` bytes of a saved file.
  void open(const std::string& path, std::uint64_t size);
  /// Drops what was written after those.
  void truncate() { file_.value().truncate(size_); }

 private:
  std::string folder_;
  bool has_name_ = false;
  std::optional<File> file_;
  std::uint64_t size_ = 0;
};

}  // namespace stackpipe
