#include "core/component/head.hpp"

namespace stackpipe {
namespace {

constexpr std::size_t first_size = 1 << 20;
constexpr std::size_t largest_size = 1 << 28;

}  // namespace

Head::Head(Lookahead& source) : source_(source) { take(first_size); }

bool Head::grow() {
  if (is_whole_input_ || text_.size() >= largest_size) return false;
  take(4 * text_.size());
  return true;
}

std::optional<std::string_view> Head::whole(std::size_t limit) {
  if (!is_whole_input_) {
    text_ = source_.peek(limit + 1);
    is_whole_input_ = text_.size() <= limit;
    lines_.assign("");
  }
  return text_.size() <= limit ? std::optional(text_) : std::nullopt;
}

void Head::take(std::size_t size) {
  text_ = source_.peek(size);
  is_whole_input_ = text_.size() < size;
  const bool ends_well = is_whole_input_ && !source_.is_cut();
  lines_.assign(ends_well ? text_ : text_.substr(0, text_.rfind('\n') + 1));
}

}  // namespace stackpipe
