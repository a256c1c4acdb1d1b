#include "core/component/head.hpp"

#include <utility>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

constexpr std::size_t first_size = 1 << 20;
constexpr std::size_t largest_size = 1 << 28;

}  // namespace

Head::Head(Lookahead& source, const Limits& limits) : source_(source), limits_(limits) { take(first_size); }

bool Head::grow() {
  if (is_whole_input_) return false;
  if (lines_.size() == 0 && text_.size() >= limits_.record_mib.bytes()) limits_.record_mib.refuse();
  if (text_.size() >= std::max(largest_size, limits_.record_mib.bytes())) return false;
  take(4 * text_.size());
  return true;
}

bool Head::grow_if_json() {
  const std::size_t start = text_.find_first_not_of(" \t\r\n");
  return start != npos && text_[start] == '{' && text_.size() <= limits_.record_mib.bytes() / 4 && grow();
}

std::string_view Head::whole() {
  if (!std::exchange(is_whole_input_, true)) {
    text_ = source_.peek(limits_.whole_mib.bytes() + 1);
    lines_.assign("");
  }
  limits_.whole_mib.check_bytes(text_.size());
  return text_;
}

void Head::take(std::size_t size) {
  text_ = source_.peek(size);
  is_whole_input_ = text_.size() < size;
  const bool ends_well = is_whole_input_ && !source_.is_cut();
  lines_.assign(ends_well ? text_ : text_.substr(0, text_.rfind('\n') + 1));
}

}  // namespace stackpipe
