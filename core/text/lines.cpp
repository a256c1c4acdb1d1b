#include "core/text/lines.hpp"

#include <span>

#include "core/text/byte_search.hpp"

namespace stackpipe {

void Lines::assign(std::string_view text, bool ends_input, bool input_is_cut) {
  text_ = text.data();
  size_ = find_all(text, '\n', ends_);
  ending_ = input_is_cut ? Ending::cut : ends_input ? Ending::newline : Ending::more_follows;
  if (input_is_cut || text.empty() || text.back() == '\n') return;
  if (ends_.size() == size_) ends_.emplace_back();
  ends_[size_++] = static_cast<std::uint32_t>(text.size());
  ending_ = Ending::no_newline;
}

std::size_t Lines::count_filled() const {
  std::size_t filled = 0;
  // This runs for every line, so it has no branches. A line is empty if it holds at most a carriage return.
  for (std::uint32_t start = 0; const std::uint32_t end : std::span(ends_).first(size_)) {
    filled += static_cast<std::size_t>(end - start > static_cast<std::uint32_t>(text_[start] == '\r'));
    start = end + 1;
  }
  return filled;
}

}  // namespace stackpipe
