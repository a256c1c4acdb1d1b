#include "readers/perf/data/file/record_stream.hpp"

#include <fmt/core.h>

namespace stackpipe::perf_data {
namespace {

struct RecordHeader {
  RecordType type;
  std::uint16_t misc;
  std::uint16_t size;
};

}  // namespace

bool RecordStream::Window::take(RawRecord& record, std::uint64_t offset) {
  RecordHeader header{};
  if (rest_.size() < sizeof header) return false;
  std::memcpy(&header, rest_.data(), sizeof header);
  const bool is_of_simpleperf =
      header.type >= RecordType::simpleperf_kallsyms && header.type <= RecordType::simpleperf_last;
  // No valid record starts with either of these texts.
  if (header.type > RecordType{255}) {
    if (rest_.starts_with("PERFILE2")) throw CorruptInput(offset, std::string(second_recording));
    if (starts_with_message()) return false;
  }
  if (header.size < sizeof header)
    throw CorruptInput(offset, fmt::format("a record has the impossible size {}", header.size));
  // Types count up from 1 and from 64, so any other number shows that this is no record's start.
  if (const auto type = static_cast<std::uint32_t>(header.type);
      type == 0 || (type > 255 && !is_of_simpleperf))
    throw CorruptInput(offset, fmt::format("a record has the impossible type {}", type));
  if (rest_.size() < header.size) return false;
  record.type = header.type;
  record.misc = header.misc;
  record.body = rest_.substr(sizeof header, header.size - sizeof header);
  record.offset = offset;
  if (record.storage.get() != blocks_.back().get()) record.storage = blocks_.back();
  rest_.remove_prefix(header.size);
  return true;
}

bool RecordStream::Window::starts_with_message() const {
  constexpr std::size_t longest_message = 1 << 12;
  return rest_.starts_with("[ perf r") && std::min(rest_.size(), rest_.find('\n')) < longest_message;
}

std::size_t RecordStream::Window::message_size() const {
  return starts_with_message() ? rest_.find('\n') + 1 : 0;
}

std::span<char> RecordStream::Window::make_room() {
  if (!blocks_.empty()) {
    // Compressed records may unpack to a few bytes each.
    char* const block = blocks_.back()->data();
    const auto used = static_cast<std::size_t>(rest_.data() - block) + rest_.size();
    if (used < sizeof(Block) / 2) return {block + used, sizeof(Block) - used};
  }
  std::shared_ptr<Block> block;
  if (blocks_.size() > 1) {
    // A block that is still in use is freed with its last record.
    const bool is_free = blocks_.front().use_count() == 1;
    if (is_free) block = blocks_.front();
    if (is_free || blocks_.size() > 64) blocks_.pop_front();
  }
  if (!block) block = std::make_shared_for_overwrite<Block>();
  rest_ = {block->data(), rest_.copy(block->data(), rest_.size())};
  blocks_.push_back(block);
  return std::span(*block).subspan(rest_.size());
}

RecordStream::RecordStream(const File& file, std::uint64_t start, std::uint64_t end, Compressed compressed)
    : file_(file),
      position_(start),
      stated_end_(end),
      end_(std::min(end, file.size().value_or(0))),
      compressed_(compressed) {}

bool RecordStream::next(RawRecord& record) {
  // One stream of zstd runs through all compressed records, and a record inside may span two of them.
  while (!unpacked_.take(record, packed_.offset)) {
    if (may_unpack_more_) {
      unpack_more();
      continue;
    }
    if (!next_stored(record)) {
      if (!cut_at_ && unpacked_.size() > 0) cut_at_ = packed_.offset;
      return false;
    }
    if (record.type != RecordType::compressed && record.type != RecordType::compressed2) return true;
    if (compressed_ == Compressed::skip) continue;
    packed_ = record;
    if (ByteCursor in = record.fields(); record.type == RecordType::compressed2)
      packed_.body = in.take(in.u64());
    may_unpack_more_ = true;
  }
  return true;
}

bool RecordStream::next_stored(RawRecord& record) {
  while (!stored_.take(record, position_)) {
    if (const std::size_t size = stored_.message_size(); size > 0) {
      skip_payload(size);
      continue;
    }
    const std::uint64_t from = position_ + stored_.size();
    if (from >= end_) {
      if (position_ != stated_end_) cut_at_ = std::min(position_, end_);
      return false;
    }
    const std::span<char> room = stored_.make_room();
    const std::size_t size = std::min<std::uint64_t>(room.size(), end_ - from);
    file_.read_at(from, room.data(), size);
    stored_.add(size);
  }
  position_ += sizeof(RecordHeader) + record.body.size();
  // simpleperf keeps the upper half of a record's size there.
  if (record.type >= RecordType::simpleperf_kallsyms) skip_payload(std::uint64_t{record.misc} << 16);
  // simpleperf keeps the trace data inside the record.
  if (record.type == RecordType::tracing_data && record.body.size() <= 8) skip_payload(record.fields().u32());
  if (record.type == RecordType::auxtrace) skip_payload(record.fields().u64());
  return true;
}

/// These bytes follow a record, and do not count into its size.
void RecordStream::skip_payload(std::uint64_t size) {
  size = std::min(size, end_ + 1 - position_);
  stored_.drop(std::min<std::uint64_t>(size, stored_.size()));
  position_ += size;
}

void RecordStream::unpack_more() {
  if (!decoder_) decoder_.reset(ZSTD_createDStream());
  const std::span<char> room = unpacked_.make_room();
  ZSTD_inBuffer in{packed_.body.data(), packed_.body.size(), 0};
  ZSTD_outBuffer out{room.data(), room.size(), 0};
  if (const std::size_t result = ZSTD_decompressStream(decoder_.get(), &out, &in); ZSTD_isError(result) != 0)
    throw CorruptInput(packed_.offset,
                       fmt::format("a compressed record is damaged: {}", ZSTD_getErrorName(result)));
  packed_.body.remove_prefix(in.pos);
  unpacked_.add(out.pos);
  may_unpack_more_ = !packed_.body.empty() || out.pos == out.size;
}

}  // namespace stackpipe::perf_data
