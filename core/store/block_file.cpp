#include "core/store/block_file.hpp"

#include <fcntl.h>

#include <array>
#include <boost/endian/conversion.hpp>

#include "core/files/publication.hpp"
#include "core/text/escape.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

/// A block's size in four bytes, followed by its hash in eight.
using BlockHeader = std::array<unsigned char, 12>;

}  // namespace

bool BlockFile::is_one(const std::string& path) {
  try {
    BlockFile blocks("");
    const File& file = blocks.file_.emplace(File::open(path, O_RDONLY | O_NONBLOCK));
    Extent start{0, std::min<std::uint64_t>(file.size().value_or(0), 4 * usual_block_size)};
    std::string block;
    if (start.end > 0) blocks.read(start, block);
    return !block.empty();
  } catch (const RunError&) {
    return false;
  }
}

void BlockFile::append(std::string_view block) {
  if (!file_) file_ = File::temporary(folder_);
  BlockHeader header{};
  boost::endian::store_little_u32(header.data(), static_cast<std::uint32_t>(block.size()));
  boost::endian::store_little_u64(header.data() + 4, hash_text(block));
  file_->write(std::string(bytes_of<unsigned char>(header)).append(block));
  size_ += header.size() + block.size();
}

void BlockFile::read(Extent& rest, std::string& block) const {
  const File& file = file_.value();
  BlockHeader header{};
  file.read_at(rest.start, reinterpret_cast<char*>(header.data()), header.size());
  block.resize(std::min<std::uint64_t>(boost::endian::load_little_u32(header.data()), rest.end - rest.start));
  file.read_at(rest.start + header.size(), block.data(), block.size());
  if (hash_text(block) != boost::endian::load_little_u64(header.data() + 4))
    throw RunError(printable(file.name()) + " is damaged");
  rest.start += header.size() + block.size();
}

void BlockFile::save(const std::string& path) {
  if (!file_) return;
  file_->sync();
  if (has_name_) return;
  Publication publication(Publication::Access::owner_only);
  publication.add(*file_, path);
  publication.commit();
  open(path, size_);
}

void BlockFile::open(const std::string& path, std::uint64_t size) {
  file_ = File::open(path, O_RDWR);
  file_->seek(size);
  size_ = size;
  has_name_ = true;
}

}  // namespace stackpipe
