#pragma once

#include <string_view>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::folded {

struct Fields {
  std::string_view stack;  ///< Keeps its trailing blanks, except the one before the last field.
  std::string_view last;
};

inline Fields split_last_field(std::string_view line) {
  std::size_t start = line.size();
  while (start > 0 && !is_blank(line[start - 1])) --start;
  return {line.substr(0, start == 0 ? 0 : start - 1), line.substr(start)};
}

/// Whether a text has two frames or more. Prose and source code have semicolons too, but next to a blank or
/// at the end.
inline bool is_nested(std::string_view stack) {
  for (std::size_t at = stack.find(';', 1); at != npos && at + 1 < stack.size();
       at = stack.find(';', at + 1)) {
    if (!is_blank(stack[at - 1]) && !is_blank(stack[at + 1])) return true;
  }
  return false;
}

/// `# duration: 478` and `# run 3` are comments, although they end in a number.
inline bool is_remark(std::string_view line) { return line.starts_with("# ") && !contains(line, ";"); }

/// Accepts more than valid counts, so that `1,2,3` is reported and not taken for part of a name.
inline bool looks_like_count(std::string_view field) {
  return parse_decimal(field) ||
         (field.find_first_of("0123456789") != npos && field.find_first_not_of("0123456789,._'") == npos);
}

}  // namespace stackpipe::folded
