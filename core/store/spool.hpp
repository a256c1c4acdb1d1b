#pragma once

#include <functional>

#include "core/io/binary.hpp"
#include "core/store/block_file.hpp"

namespace stackpipe {

/// Items on disk. A `Codec` encodes and decodes its `Item`s one after another, and starts anew with each
/// block.
template <typename Codec>
class Spool {
 public:
  using Item = typename Codec::Item;

  explicit Spool(std::string folder) : file_(std::move(folder)) {}

  void append(const Item& item) {
    codec_.encode(item, block_);
    if (block_.bytes().size() >= BlockFile::usual_block_size) flush();
  }

  /// Writes out what is buffered, and returns the offset at which the next item will be.
  std::uint64_t flush() {
    if (!block_.bytes().empty()) file_.append(block_.bytes());
    block_.clear();
    codec_ = {};
    return file_.size();
  }

  /// Syncs all items to disk at `path`, and writes their size to the checkpoint `out`.
  void save(Encoder& out, const std::string& path) {
    out.put_number(flush());
    file_.save(path);
  }

  /// Opens a saved spool, checks each item, and drops whatever was appended after the save.
  void load(Decoder& in, const std::string& path, const std::function<void(const Item&)>& check) {
    const std::uint64_t size = in.number();
    if (size == 0) return;
    file_.open(path, size);
    for (Cursor cursor(*this, {0, size}); cursor.advance();) check(cursor.item());
    file_.truncate();
  }

  /// Reads the items between two offsets that `flush` gave.
  class Cursor {
   public:
    Cursor(const Spool& spool, Extent extent) : file_(spool.file_), rest_(extent) {}
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;

    /// Decodes the next item into `item()`. Returns false at the end.
    bool advance() {
      if (decoder_.is_done()) {
        if (rest_.start >= rest_.end) return false;
        file_.read(rest_, block_);
        decoder_ = Decoder(block_);
        codec_ = {};
      }
      codec_.decode(decoder_, item_);
      return true;
    }
    [[nodiscard]] const Item& item() const { return item_; }

   private:
    const BlockFile& file_;
    Extent rest_;
    std::string block_;
    Decoder decoder_;
    Codec codec_;
    Item item_;
  };

 private:
  BlockFile file_;
  Encoder block_;
  Codec codec_;
};

}  // namespace stackpipe
