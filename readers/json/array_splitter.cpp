#include "readers/json/array_splitter.hpp"

#include <utility>

#include "core/text/lines.hpp"

namespace stackpipe {

std::string_view ArraySplitter::feed(std::string_view text) {
  for (; !text.empty() && !has_stopped_; text.remove_prefix(1)) {
    const char c = text.front();
    if (is_after_close_ && !goes_on_after_close(c)) break;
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

bool ArraySplitter::goes_on_after_close(char c) {
  if (c == '{') {
    // In the object around the array, only a key could come next. So the bracket was a stray one.
    visit_("]", item_line_);
    is_after_close_ = false;
    depth_ = 1;
  } else {
    has_stopped_ = !is_blank(c) && c != '\n' && c != ',';
  }
  return !has_stopped_;
}

bool ArraySplitter::awaits_key() const {
  return depth_ == 2 && item_.front() == '{' && item_[item_.find_last_not_of(" \t\r\n")] == ',';
}

void ArraySplitter::take_outside_string(char c) {
  if (item_.empty() && (is_blank(c) || c == '\n' || is_after_close_)) return;
  if (c == '{' && awaits_key()) {
    // The item lacks its closing brace, or a quote before that. Ending it here saves the next item.
    end_item();
    depth_ = 1;
  }
  if (depth_ == 0 && c == '[') {
    has_stopped_ = std::exchange(has_had_array_, true) && stop_ == Stop::at_second_array;
    if (!has_stopped_) depth_ = 1;
  } else if (depth_ == 0 || (item_.empty() && c == '#')) {
    in_text_around_ = true;
    append(c);
  } else if (depth_ == 1 && (c == ',' || c == ']')) {
    end_item();
    if (c == ']') depth_ = 0;
    is_after_close_ = depth_ == 0 && stop_ == Stop::at_close;
    item_line_ = line_;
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
