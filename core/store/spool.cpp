#include "core/store/spool.hpp"

#include <fcntl.h>

#include <array>
#include <boost/endian/conversion.hpp>

#include "core/io/publication.hpp"
#include "core/text/escape.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

constexpr std::size_t block_size = 1 << 15;

/// The size of the block that follows in four bytes, then its hash in eight.
using BlockHeader = std::array<unsigned char, 12>;

// Differences wrap around, so any two numbers have one.
void put_change(Encoder& out, std::uint64_t& last, std::uint64_t now) {
  out.put_signed(static_cast<std::int64_t>(now - last));
  last = now;
}

std::uint64_t get_change(Decoder& in, std::uint64_t& last) {
  return last += static_cast<std::uint64_t>(in.signed_number());
}

/// Most values are whole and small, and the lowest bit marks those that are not.
void put_value(Encoder& out, Value value) {
  const auto billionths = static_cast<Uint128>(value.billionths());
  const auto low = static_cast<std::uint64_t>(billionths);
  if (low == billionths && low % billion == 0) {
    out.put_number(low / billion << 1);
  } else {
    out.put_wide(billionths << 1 | 1);
  }
}

Value get_value(Decoder& in) {
  const Uint128 marked = in.wide();
  return (marked & 1) == 0 ? Value::whole(static_cast<std::uint64_t>(marked >> 1))
                           : Value::from_billionths(static_cast<Int128>(marked >> 1));
}

}  // namespace

void SampleCodec::encode(const Sample& sample, Encoder& out) {
  put_change(out, time_, static_cast<std::uint64_t>(sample.time));
  put_change(out, period_, static_cast<std::uint64_t>(sample.period));
  put_change(out, ordinal_, sample.ordinal);
  out.put_number(index_of(sample.stack));
  out.put_number(index_of(sample.thread));
  out.put_number(std::uint64_t{index_of(sample.labels)} << 2 | (sample.is_exact ? 2U : 0U) |
                 (sample.is_absent ? 1U : 0U));
  // No sample has 0 values, so that number can announce the squares.
  if (!sample.squares.is_zero()) {
    out.put_number(0);
    out.put_wide(sample.squares.encode());
  }
  out.put_number(sample.values.size());
  for (const Value value : sample.values) put_value(out, value);
}

void SampleCodec::decode(Decoder& in, Sample& sample) {
  sample.time = static_cast<Time>(get_change(in, time_));
  sample.period = static_cast<Time>(get_change(in, period_));
  sample.ordinal = get_change(in, ordinal_);
  sample.stack = id_at<StackId>(in.number());
  sample.thread = id_at<ThreadId>(in.number());
  const std::uint64_t labels_and_flags = in.number();
  sample.labels = id_at<LabelsId>(labels_and_flags >> 2);
  sample.is_exact = (labels_and_flags & 2) != 0;
  sample.is_absent = (labels_and_flags & 1) != 0;
  const std::size_t count = in.count();
  sample.squares = count == 0 ? Squares::decode(in.wide()) : Squares{};
  sample.values.resize(count == 0 ? in.count() : count);
  for (Value& value : sample.values) value = get_value(in);
}

bool Spool::is_one(const std::string& path) {
  try {
    Spool spool("");
    const File& file = spool.file_.emplace(File::open(path, O_RDONLY | O_NONBLOCK));
    return Cursor(spool, {0, std::min<std::uint64_t>(file.size().value_or(0), 4 * block_size)}).advance();
  } catch (const RunError&) {
    return false;
  }
}

void Spool::append(const Sample& sample) {
  codec_.encode(sample, block_);
  if (block_.bytes().size() >= block_size) flush();
}

std::uint64_t Spool::flush() {
  const std::string& block = block_.bytes();
  if (block.empty()) return size_;
  if (!file_) file_ = File::temporary(folder_);
  BlockHeader header{};
  boost::endian::store_little_u32(header.data(), static_cast<std::uint32_t>(block.size()));
  boost::endian::store_little_u64(header.data() + 4, hash_text(block));
  file_->write(std::string(bytes_of<unsigned char>(header)) + block);
  size_ += header.size() + block.size();
  block_.clear();
  codec_ = {};
  return size_;
}

void Spool::save(Encoder& out, const std::string& path) {
  out.put_number(flush());
  if (!file_) return;
  file_->sync();
  if (has_name_) return;
  Publication publication;
  publication.add(*file_, path);
  publication.commit();
  open_at_end(path);
}

void Spool::load(Decoder& in, const std::string& path, const std::function<void(const Sample&)>& check) {
  size_ = in.number();
  if (size_ == 0) return;
  open_at_end(path);
  for (Cursor cursor(*this, {0, size_}); cursor.advance();) check(cursor.sample());
  file_->truncate(size_);
}

void Spool::open_at_end(const std::string& path) {
  file_ = File::open(path, O_RDWR);
  file_->seek(size_);
  has_name_ = true;
}

bool Spool::Cursor::advance() {
  if (decoder_.is_done()) {
    if (rest_.start >= rest_.end) return false;
    load_block();
  }
  codec_.decode(decoder_, sample_);
  return true;
}

void Spool::Cursor::load_block() {
  const File& file = spool_.file_.value();
  BlockHeader header{};
  file.read_at(rest_.start, reinterpret_cast<char*>(header.data()), header.size());
  block_.resize(
      std::min<std::uint64_t>(boost::endian::load_little_u32(header.data()), rest_.end - rest_.start));
  file.read_at(rest_.start + header.size(), block_.data(), block_.size());
  if (hash_text(block_) != boost::endian::load_little_u64(header.data() + 4)) {
    throw RunError(printable(file.name()) + " is damaged");
  }
  rest_.start += header.size() + block_.size();
  decoder_ = Decoder(block_);
  codec_ = {};
}

}  // namespace stackpipe
