#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "core/text/hash.hpp"
#include "readers/jfr/metadata.hpp"

namespace stackpipe::jfr {

inline constexpr std::string_view magic("FLR\0", 4);

/// A part of a recording that has its own types, constants and clock. The whole chunk is held in memory.
class Chunk {
 public:
  /// Reads the chunk at `offset`. If cut off before its metadata, it uses that of `previous`, if not null.
  Chunk(const File& file, std::uint64_t offset, const Chunk* previous, const Limit& largest);

  struct Event {
    std::uint64_t type_id;
    std::uint64_t offset;  ///< The event's byte offset in the file.
    Cursor fields;
  };

  /// Calls `visit(Event)` for each complete event, including the metadata and constants events.
  template <typename Visit>
  void for_each_event(Visit visit) const {
    for (std::size_t at = header_size; at < events_end_;) visit(event_at(at));
  }

  /// Returns null only if the chunk is cut off before its metadata and no earlier chunk has any.
  [[nodiscard]] const Metadata* metadata() const { return metadata_.get(); }
  [[nodiscard]] std::uint64_t end() const { return offset_ + bytes_.size(); }
  [[nodiscard]] bool is_cut() const { return is_cut_; }

  /// Whether this chunk starts at the time that `other` ends, and so is from the same run of a JVM.
  [[nodiscard]] bool continues(const Chunk& other) const { return start_time_ == other.end_time_; }

  /// The fields of a constant, or nothing if the chunk lacks it.
  [[nodiscard]] std::optional<Cursor> constant(std::uint64_t type_id, std::uint64_t key) const;

  [[nodiscard]] std::vector<std::uint64_t> keys_of(std::uint64_t type_id) const;

  // Times are in nanoseconds since 1970, and durations in nanoseconds.
  [[nodiscard]] Time start_time() const { return start_time_; }
  [[nodiscard]] Time time_of(std::uint64_t ticks) const;
  [[nodiscard]] Time duration_of(std::uint64_t ticks) const;

 private:
  static constexpr std::size_t header_size = 68;

  using Key = std::array<std::uint64_t, 2>;  ///< A type id, and a constant's key within that type.

  /// Reads the event at `at`, and advances `at` to the next event.
  Event event_at(std::size_t& at) const;
  void find_events(const Chunk* previous);
  void index_constants() const;

  std::uint64_t offset_;
  std::string bytes_;
  std::size_t events_end_ = 0;
  bool is_cut_ = false;
  Time start_time_ = 0;
  Time end_time_ = 0;
  std::uint64_t start_ticks_ = 0;
  double ticks_in_a_nanosecond_ = 1;
  std::shared_ptr<const Metadata> metadata_;
  mutable std::vector<Cursor> unindexed_constants_;
  mutable tsl::robin_map<Key, std::size_t, Hash> constants_;
};

/// Calls `visit(chunk, previous chunk or null)` for each chunk that has metadata. If the file is cut off,
/// returns the offset of the cut.
std::optional<std::uint64_t> for_each_chunk(const File& file, const Limit& largest,
                                            const std::function<void(const Chunk&, const Chunk*)>& visit);

}  // namespace stackpipe::jfr
