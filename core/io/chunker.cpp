#include "core/io/chunker.hpp"

namespace stackpipe {

bool Chunker::next(Chunk& chunk) {
  if (ended_) return false;
  chunk.is_last = false;
  chunk.is_cut = false;
  chunk.broken_line.clear();
  chunk.buffer.resize(std::max({chunk.buffer.size(), carried_.size(), std::size_t{1} << 13}));
  chunk.size = carried_.copy(chunk.buffer.data(), carried_.size());
  for (;;) {
    const std::size_t wanted =
        std::max(size_, std::min(chunk.size, record_.bytes() - std::min(record_.bytes(), chunk.size)));
    const std::size_t end = chunk.size + wanted;
    const auto fill_to = [&](std::size_t size) {
      return (chunk.size += source_.fill(chunk.buffer.data() + chunk.size, size - chunk.size)) == size;
    };
    // The buffer grows only once it is full, which spares a small file the cost.
    if (chunk.buffer.size() < end) {
      if (!fill_to(chunk.buffer.size())) break;
      chunk.buffer.reserve(end > 2 * size_ ? end + size_ + size_ / 8 : 0);
      chunk.buffer.resize(end + size_ / 8);
    }
    if (!fill_to(end)) break;
    const std::string_view lines = chunk.text().substr(0, line_start(chunk.text(), chunk.size));
    if (const std::size_t cut = lines.empty() ? 0 : find_cut_(lines); cut > 0) {
      carried_ = chunk.text().substr(cut);
      chunk.size = cut;
      return true;
    }
    if (chunk.size <= record_.bytes()) continue;
    const bool is_one_line = lines.size() < chunk.size / 2;
    throw LimitAtLine(record_, is_one_line ? std::count(lines.begin(), lines.end(), '\n') : 0);
  }
  ended_ = true;
  chunk.is_last = !source_.goes_on();
  chunk.is_cut = source_.is_cut();
  if (chunk.is_cut) {
    const std::size_t whole = line_start(chunk.text(), chunk.size);
    chunk.broken_line = chunk.text().substr(whole);
    chunk.size = whole;
  }
  return true;
}

}  // namespace stackpipe
