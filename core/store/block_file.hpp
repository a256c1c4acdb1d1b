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

  /// Whether a file starts with a valid block, as a file written by `save` does.
  static bool is_one(const std::string& path);

  void append(std::string_view block);
  /// Takes the first block off `rest`.
  void read(Extent& rest, std::string& block) const;
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Syncs all blocks to disk and links the file to `path`, for a checkpoint.
  void save(const std::string& path);
  /// Opens a saved file, to append after its first `size` bytes.
  void open(const std::string& path, std::uint64_t size);
  /// Drops whatever the saved file has beyond the size given to `open`.
  void truncate() { file_.value().truncate(size_); }

 private:
  std::string folder_;
  bool has_name_ = false;
  std::optional<File> file_;
  std::uint64_t size_ = 0;
};

}  // namespace stackpipe
