#include "readers/jfr/chunk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace stackpipe::jfr {
namespace {

constexpr std::uint64_t metadata_event = 0;
constexpr std::uint64_t constants_event = 1;

}  // namespace

Chunk::Chunk(const File& file, std::uint64_t offset, const Chunk* previous, const Limit& largest)
    : offset_(offset) {
  bytes_ = read_range(file, offset, header_size);
  if (!bytes_.starts_with(magic) && !magic.starts_with(bytes_))
    throw CorruptInput(offset, "no chunk starts here");
  is_cut_ = bytes_.size() < header_size;
  if (is_cut_) return;
  Cursor in(bytes_, "a chunk's header", offset);
  in.take(magic.size());
  if (const std::uint64_t version = in.big_endian(2); version != 1 && version != 2)
    in.fail(fmt::format("has the version {}, and only 1 and 2 are read, from JDK 11 and 8u262 on", version));
  in.take(2);
  std::uint64_t size = in.big_endian(8);
  in.take(16);
  start_time_ = std::clamp<Time>(static_cast<Time>(in.big_endian(8)), 0, 4'000'000'000 * billion);
  end_time_ = start_time_ + static_cast<Time>(in.big_endian(8) % (std::uint64_t{1} << 62));
  start_ticks_ = in.big_endian(8);
  const std::uint64_t ticks_in_a_second = in.big_endian(8);
  if (ticks_in_a_second == 0) in.fail("has a clock that does not tick");
  ticks_in_a_nanosecond_ = static_cast<double>(ticks_in_a_second) / billion;
  // A chunk that is being written states the size that it had when it was last flushed, or none.
  const bool is_being_written = in.big_endian(1) != 0 || size == 0;
  const std::uint64_t left = file.size().value_or(0) - offset;
  if (is_being_written &&
      (size < header_size || size >= left || read_range(file, offset + size, magic.size()) != magic))
    size = left;
  if (size < header_size) in.fail("has an impossible size");
  is_cut_ = is_being_written || size > left;
  if (std::min(size, left) > largest.bytes()) throw LimitAtLine(largest, offset);
  bytes_ = read_range(file, offset, size);
  find_events(previous);
}

Chunk::Event Chunk::event_at(std::size_t& at) const {
  const std::string_view rest = std::string_view(bytes_).substr(at);
  Cursor start(rest, "an event", offset_ + at);
  const std::uint64_t size = start.number();
  if (size < 2 || size > rest.size()) start.fail(fmt::format("has the impossible size {}", size));
  Event event{0, offset_ + at, Cursor(rest.substr(0, size), "an event", offset_ + at)};
  event.fields.number();
  event.type_id = event.fields.number();
  at += size;
  return event;
}

void Chunk::find_events(const Chunk* previous) {
  // The header has the offsets of the metadata and the constants too, but not in a cut-off chunk.
  std::optional<Cursor> last_metadata;
  try {
    for (events_end_ = header_size; events_end_ < bytes_.size();) {
      const Event event = event_at(events_end_);
      if (event.type_id == metadata_event) last_metadata = event.fields;
      if (event.type_id == constants_event) unindexed_constants_.push_back(event.fields);
    }
  } catch (const CorruptInput&) {
    if (!is_cut_) throw;
  }
  if (!last_metadata && !is_cut_) throw CorruptInput(offset_, "a chunk does not describe its types");
  metadata_ = last_metadata         ? std::make_shared<Metadata>(*last_metadata)
              : previous != nullptr ? previous->metadata_
                                    : nullptr;
}

void Chunk::index_constants() const {
  for (Cursor& in : std::exchange(unindexed_constants_, {})) {
    // Skip the event's start time, duration, offset to the previous constants event, and kind.
    for (int i = 0; i < 3; ++i) in.number();
    in.take(1);
    for (std::uint64_t pools = in.count(); pools > 0; --pools) {
      const Type* const type = metadata_->find(in.number());
      if (type == nullptr) in.fail("has constants of a type that is not described");
      for (std::uint64_t left = in.count(); left > 0; --left) {
        const std::uint64_t key = in.number();
        constants_.try_emplace({type->id, key}, static_cast<std::size_t>(in.rest().data() - bytes_.data()));
        skip_value(in, *type);
      }
    }
    // A block of zeros reads as many empty constants, and so leaves bytes over.
    if (!in.rest().empty()) in.fail("of constants is larger than what it holds, so the recording is damaged");
  }
}

std::optional<Cursor> Chunk::constant(std::uint64_t type_id, std::uint64_t key) const {
  if (!unindexed_constants_.empty()) index_constants();
  const auto found = constants_.find({type_id, key});
  if (found == constants_.end()) return std::nullopt;
  return Cursor(std::string_view(bytes_).substr(found->second), "a constant", offset_ + found->second);
}

std::vector<std::uint64_t> Chunk::keys_of(std::uint64_t type_id) const {
  index_constants();
  std::vector<std::uint64_t> keys;
  for (const auto& [constant, place] : constants_) {
    const auto [type, key] = constant;
    if (type == type_id) keys.push_back(key);
  }
  return keys;
}

Time Chunk::time_of(std::uint64_t ticks) const { return start_time_ + duration_of(ticks - start_ticks_); }

Time Chunk::duration_of(std::uint64_t ticks) const {
  const double nanoseconds = static_cast<double>(static_cast<std::int64_t>(ticks)) / ticks_in_a_nanosecond_;
  // The bounds keep the sum of two times from overflowing.
  return static_cast<Time>(std::clamp(nanoseconds, -4e18, 4e18));
}

std::optional<std::uint64_t> for_each_chunk(const File& file, const Limit& largest,
                                            const std::function<void(const Chunk&, const Chunk*)>& visit) {
  std::optional<std::uint64_t> cut_at;
  std::unique_ptr<Chunk> previous;
  for (std::uint64_t offset = 0; offset < file.size().value_or(0); offset = previous->end()) {
    auto chunk = std::make_unique<Chunk>(file, offset, previous.get(), largest);
    if (chunk->metadata() != nullptr) visit(*chunk, previous.get());
    if (chunk->is_cut()) cut_at = chunk->end();
    previous = std::move(chunk);
  }
  return cut_at;
}

}  // namespace stackpipe::jfr
