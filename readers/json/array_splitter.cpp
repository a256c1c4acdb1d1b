#include "readers/json/array_splitter.hpp"

#include <utility>

#include "core/text/lines.hpp"

namespace stackpipe {

std::string_view ArraySplitter::feed(std::string_view text) {
  for (; !text.empty() && !has_stopped_; text.remove_prefix(1)) {
    const char c = text.front();
    if (c == '\n') {
      ++line_;
      // No JSON string holds a line break, so a missing quote does not swallow the rest.
      in_string_ = false;
      if (std::exchange(in_text_around_, false)) end_item();
    }
    if (in_text_around_) {
      append(c);
    } else if (in_string_) {
      append(c);
      in_string_ = is_escaped_ || c != '"';
      is_escaped_ = !is_escaped_ && c == '\\';
    } else {
      take_outside_string(c);
    }
  }
  return text;
}

void ArraySplitter::take_outside_string(char c) {
  if (item_.empty() && (is_blank(c) || c == '\n')) return;
  if (depth_ == 0 && c == '[') {
    depth_ = 1;
  } else if (depth_ == 0 || (item_.empty() && c == '#')) {
    in_text_around_ = true;
    append(c);
  } else if (depth_ == 1 && (c == ',' || c == ']')) {
    end_item();
    if (c == ']') depth_ = 0;
    has_stopped_ = depth_ == 0 && stops_at_close_;
  } else {
    append(c);
    in_string_ = c == '"';
    is_escaped_ = false;
    if (c == '{' || c == '[') ++depth_;
    if ((c == '}' || c == ']') && depth_ > 1 && --depth_ == 1) end_item();
  }
}

void ArraySplitter::append(char c) {
  if (item_.empty()) item_line_ = line_;
  item_ += c;
}

void ArraySplitter::end_item() {
  if (!is_blank_or_comment(item_)) visit_(item_, item_line_);
  item_.clear();
}

}  // namespace stackpipe
