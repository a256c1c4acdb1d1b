#include "core/io/chunker.hpp"

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// Where the line starts that ends with the line feed at `end`.
std::size_t line_start(std::string_view text, std::size_t end) { return text.substr(0, end).rfind('\n') + 1; }

}  // namespace

bool Chunker::next(Chunk& chunk) {
  if (ended_) return false;
  chunk.is_last = false;
  chunk.is_cut = false;
  chunk.broken_line.clear();
  chunk.buffer.resize(std::max(chunk.buffer.size(), carried_.size()));
  chunk.size = carried_.copy(chunk.buffer.data(), carried_.size());
  for (;;) {
    const std::size_t wanted = std::max(size_, chunk.size);
    if (chunk.buffer.size() < chunk.size + wanted) chunk.buffer.resize(chunk.size + wanted + size_ / 8);
    const std::size_t got = source_.fill(chunk.buffer.data() + chunk.size, wanted);
    chunk.size += got;
    if (got < wanted) break;
    if (const std::size_t cut = last_record_start(chunk.text()); cut > 0) {
      carried_ = chunk.text().substr(cut);
      chunk.size = cut;
      return true;
    }
    if (chunk.size > longest_record) throw RecordTooLong();
  }
  ended_ = true;
  chunk.is_last = true;
  chunk.is_cut = source_.is_cut();
  if (chunk.is_cut) {
    const std::size_t whole = line_start(chunk.text(), chunk.size);
    chunk.broken_line = chunk.text().substr(whole);
    chunk.size = whole;
  }
  return true;
}

std::size_t Chunker::last_record_start(std::string_view text) const {
  std::size_t end = text.rfind('\n');
  if (end == npos) return 0;
  std::size_t start = line_start(text, end);
  while (start > 0) {
    const std::size_t before = line_start(text, start - 1);
    if (starts_record_(trim_right(text.substr(start, end - start)),
                       trim_right(text.substr(before, start - 1 - before)))) {
      break;
    }
    end = start - 1;
    start = before;
  }
  return start;
}

}  // namespace stackpipe
