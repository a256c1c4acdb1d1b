#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/files/file.hpp"

namespace stackpipe {

/// Numbered byte queues that are filled in any order and read later, for formats whose data must be
/// reordered. Beyond a few MiB they spill to an unnamed temporary file.
class SpillQueues {
 public:
  explicit SpillQueues(std::string folder, std::size_t bytes_held = 1 << 22)
      : folder_(std::move(folder)), bytes_held_(bytes_held) {}

  void append(std::size_t queue, std::string_view bytes) {
    if (queue >= queues_.size()) queues_.resize(queue + 1);
    queues_[queue].held += bytes;
    if ((held_ += bytes.size()) > bytes_held_) spill();
  }

  template <typename Item>
  void put(std::size_t queue, const Item& item) {
    static_assert(std::is_trivially_copyable_v<Item>);
    append(queue, {reinterpret_cast<const char*>(&item), sizeof item});
  }

  /// Reads one queue from its start, once all appending is over.
  class Cursor {
   public:
    Cursor(const SpillQueues& queues, std::size_t queue) : queues_(queues), queue_(queue) {}

    /// Returns the next block, which never splits the bytes of one `append`. It is empty at the end.
    std::string_view next_block();

    template <typename Item>
    bool get(Item& item) {
      if (rest_.empty() && (rest_ = next_block()).empty()) return false;
      std::memcpy(&item, rest_.data(), sizeof item);
      rest_.remove_prefix(sizeof item);
      return true;
    }

   private:
    const SpillQueues& queues_;
    std::size_t queue_;
    std::size_t blocks_read_ = 0;
    std::string block_;
    std::string_view rest_;
  };

 private:
  struct Queue {
    /// The offset and size of each spilled block.
    std::vector<std::pair<std::uint64_t, std::size_t>> stored;
    std::string held;
  };

  void spill();

  std::string folder_;
  std::size_t bytes_held_;
  std::vector<Queue> queues_;
  std::size_t held_ = 0;
  std::optional<File> file_;
  std::uint64_t file_size_ = 0;
};

}  // namespace stackpipe
