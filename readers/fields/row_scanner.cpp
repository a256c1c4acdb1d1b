#include "readers/fields/row_scanner.hpp"

#include "core/text/strings.hpp"

namespace stackpipe::fields {
namespace {

/// A quote that is still open after this many bytes counts as stray, so that it does not swallow the file.
constexpr std::size_t longest_quoted_lines = 1 << 22;

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != npos && text.substr(at + 1).starts_with('"')) at = text.find('"', at + 2);
  return at;
}

}  // namespace

RowScanner::Result RowScanner::scan(std::string_view text) {
  fields_.clear();
  const auto end_of_line = [&](std::size_t from) { return std::min(text.find('\n', from), text.size()); };
  const auto after = [&](std::size_t end) { return std::min(end + 1, text.size()); };
  const std::size_t first_end = end_of_line(0);
  std::size_t line_end = first_end;
  for (std::size_t at = 0;; ++at) {
    const std::size_t start = at = skip_blanks(text, at);
    bool is_quoted = at < line_end && text[at] == '"';
    if (is_quoted) {
      const std::size_t limit = first_end + longest_quoted_lines;
      const std::size_t closing = closing_quote(text.substr(0, limit), start);
      if (closing == npos) return {text.size() < limit ? Status::open : Status::broken, after(first_end)};
      at = skip_blanks(text, closing + 1);
      is_quoted = at == text.size() || text[at] == delimiter_ || text[at] == '\n';
      if (closing > line_end) {
        if (!is_quoted) return {Status::broken, after(first_end)};
        line_end = end_of_line(closing);
      }
      if (is_quoted) add_quoted(text.substr(start + 1, closing - start - 1));
    }
    if (!is_quoted) {
      at = std::min(text.substr(0, line_end).find(delimiter_, start), line_end);
      fields_.push_back(trim(text.substr(start, at - start)));
    }
    if (at == line_end) return {Status::whole, after(line_end)};
  }
}

bool RowScanner::fit(std::size_t width) {
  while (fields_.size() > width && fields_.back().empty()) fields_.pop_back();
  // Editors strip tabs from the ends of lines.
  if (delimiter_ == '\t' && fields_.size() < width) fields_.resize(width);
  return fields_.size() == width;
}

std::size_t RowScanner::skip_blanks(std::string_view text, std::size_t at) const {
  while (at < text.size() && is_blank(text[at]) && text[at] != delimiter_) ++at;
  return at;
}

void RowScanner::add_quoted(std::string_view inside) {
  if (contains(inside, "\"")) inside = unquoted_.emplace_back(replaced(inside, "\"\"", "\""));
  fields_.push_back(trim(inside));
}

}  // namespace stackpipe::fields
