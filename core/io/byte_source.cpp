#include "core/io/byte_source.hpp"

#include <algorithm>

namespace stackpipe {

std::size_t ByteSource::fill(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size) {
    const std::size_t got = read(buffer + filled, size - filled);
    if (got == 0) break;
    filled += got;
  }
  return filled;
}

std::string_view Lookahead::peek(std::size_t size) {
  if (held_.size() - start_ < size) {
    held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(start_));
    start_ = 0;
  }
  // Growing by steps keeps a small file from paying for a large buffer.
  while (!ended_ && held_.size() - start_ < size) {
    const std::size_t had = held_.size();
    const std::size_t wanted =
        size - had <= 8 * had ? size - had : std::min(size - had, std::max<std::size_t>(3 * had, 1 << 16));
    held_.resize(had + wanted);
    const std::size_t got = source_->fill(held_.data() + had, wanted);
    held_.resize(had + got);
    ended_ = got < wanted;
  }
  return std::string_view(held_.data(), held_.size()).substr(start_, size);
}

std::size_t Lookahead::read(char* buffer, std::size_t size) {
  if (start_ == held_.size()) {
    LargeVector<char>().swap(held_);
    start_ = 0;
    return ended_ ? 0 : source_->read(buffer, size);
  }
  const std::size_t copied = std::string_view(held_.data(), held_.size()).copy(buffer, size, start_);
  start_ += copied;
  return copied;
}

}  // namespace stackpipe
