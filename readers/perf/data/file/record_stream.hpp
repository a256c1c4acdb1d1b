#pragma once

#include <zstd.h>

#include <array>
#include <deque>
#include <optional>
#include <span>

#include "readers/perf/data/file/format.hpp"

namespace stackpipe::perf_data {

inline constexpr std::string_view second_recording =
    "a second recording starts here; give each as an input of its own";

/// The records in a range of one file, in the file's order.
class RecordStream {
 public:
  enum class Compressed { unpack, skip };

  RecordStream(const File& file, std::uint64_t start, std::uint64_t end,
               Compressed compressed = Compressed::unpack);

  /// Returns false at the end. Throws a CorruptInput for a damaged record.
  bool next(RawRecord& record);

  /// Once all is read, the offset at which the records are cut off, if they are.
  [[nodiscard]] std::optional<std::uint64_t> cut_at() const { return cut_at_; }

 private:
  /// Bytes that have been read and not yet cut into records. A block is used again once no record needs it.
  class Window {
   public:
    /// Returns false if the window holds no whole record.
    bool take(RawRecord& record, std::uint64_t offset);

    /// With `2>&1`, perf's messages stand between the records of a piped recording. A message's size is 0
    /// until all of it has been read.
    [[nodiscard]] bool starts_with_message() const;
    [[nodiscard]] std::size_t message_size() const;
    /// Moves what is left to a new block, and gives the room after it.
    std::span<char> make_room();
    void add(std::size_t size) { rest_ = {rest_.data(), rest_.size() + size}; }
    void drop(std::size_t size) { rest_.remove_prefix(size); }
    [[nodiscard]] std::size_t size() const { return rest_.size(); }

   private:
    /// A record has at most 64 KiB.
    using Block = std::array<char, 1 << 18>;

    std::deque<std::shared_ptr<Block>> blocks_;  ///< The last block is the one being filled.
    std::string_view rest_;
  };

  bool next_stored(RawRecord& record);
  void skip_payload(std::uint64_t size);
  void unpack_more();

  const File& file_;
  std::uint64_t position_;  ///< The file offset of the first byte in `stored_`.
  std::uint64_t stated_end_;
  std::uint64_t end_;
  Compressed compressed_;
  Window stored_;
  Window unpacked_;
  RawRecord packed_;  ///< Its body is what has yet to be unpacked.
  bool may_unpack_more_ = false;
  std::unique_ptr<ZSTD_DStream, std::size_t (*)(ZSTD_DStream*)> decoder_{nullptr, ZSTD_freeDStream};
  std::optional<std::uint64_t> cut_at_;
};

}  // namespace stackpipe::perf_data
