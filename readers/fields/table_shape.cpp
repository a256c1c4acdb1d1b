#include <array>
#include <map>

#include "readers/fields/row_scanner.hpp"
#include "readers/fields/table.hpp"

namespace stackpipe::fields {
namespace {

constexpr std::size_t lines_searched = 100;

std::string key_of(std::string_view name) {
  std::string key = to_lower(name);
  std::erase_if(key, [](char c) { return is_blank(c) || c == '_' || c == '-'; });
  return key;
}

Field column_titled(std::string_view title, std::size_t place) {
  if (place == 0 && title.size() > 1 && consume_prefix(title, "#")) title = trim(title);
  // The wide brackets are those of Chinese and Japanese keyboards.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> brackets{
      {{"(", ")"}, {"[", "]"}, {"（", "）"}, {"［", "］"}, {"【", "】"}}};
  for (const auto& [opening, closing] : brackets) {
    std::string_view text = title;
    const std::size_t at = consume_suffix(text, closing) ? text.rfind(opening) : npos;
    if (at != npos && at > 0)
      return {place, std::string(trim(text.substr(0, at))),
              std::string(trim(text.substr(at + opening.size())))};
  }
  return {place, std::string(title)};
}

Shape shape_at(const Head& head, std::size_t line, char delimiter) {
  RowScanner scanner(delimiter);
  Shape shape{delimiter, line, {}, {}};
  if (scanner.scan(head.lines()[line]).status != RowScanner::Status::whole) return shape;
  for (const std::string_view title : scanner.fields()) {
    shape.columns.push_back(column_titled(trim(as_it_looks(title)), shape.titles.size()));
    shape.titles.emplace_back(title);
  }
  return shape;
}

}  // namespace

std::vector<Field> Shape::called(std::string_view name) const {
  std::vector<Field> found;
  const std::string key = key_of(name);
  for (const Field& column : columns) {
    if (titles[column.place] == name) found.push_back(column);
  }
  if (!found.empty()) return found;
  for (const Field& column : columns) {
    if (key_of(column.name) == key || key_of(titles[column.place]) == key) found.push_back(column);
  }
  const std::size_t number = parse_integer<std::size_t>(name).value_or(0);
  if (found.empty() && number >= 1 && number <= columns.size()) found.push_back(columns[number - 1]);
  return found;
}

const std::vector<std::string>& usual_names(const std::string& role) {
  static const std::map<std::string, std::vector<std::string>> names{
      {"stack", {"stack", "stacks", "call stack", "stack trace", "backtrace", "call path", "frames"}},
      {"time", {"time", "timestamp", "ts"}},
      {"thread", {"thread", "thread name", "thread id", "tid"}},
      {"weight", {"weight", "value", "duration", "cost"}},
      {"count", {"count", "samples"}}};
  return names.at(role);
}

std::optional<Shape> shape_with_column(const Head& head, const std::vector<std::string>& names,
                                       std::string_view delimiters) {
  std::optional<Shape> best;
  for (std::size_t line = 0; line < std::min(head.lines().size(), lines_searched); ++line) {
    constexpr std::size_t longest_header = 1 << 16;
    if (head.lines()[line].size() > longest_header) continue;
    const std::string key = key_of(head.lines()[line]);
    if (std::ranges::none_of(names, [&](const auto& name) { return contains(key, key_of(name)); })) continue;
    for (const char delimiter : delimiters) {
      Shape shape = shape_at(head, line, delimiter);
      const bool has_name =
          std::ranges::any_of(names, [&](const auto& name) { return !shape.called(name).empty(); });
      if (has_name && (!best || shape.titles.size() > best->titles.size())) best = std::move(shape);
    }
    // A lone word may be a title above the header.
    if (best && best->titles.size() > 1) return best;
  }
  if (best) best->delimiter = '\n';
  return best;
}

Shape commonest_shape(const Head& head, std::string_view delimiters, bool has_header) {
  Shape best = shape_at(head, 0, '\n');
  std::size_t most_lines = 0;
  for (const char delimiter : delimiters) {
    std::map<std::size_t, std::vector<std::size_t>> lines_by_width;
    for (std::size_t line = 0; line < std::min(head.lines().size(), lines_searched); ++line)
      lines_by_width[shape_at(head, line, delimiter).titles.size()].push_back(line);
    for (const auto& [width, lines] : lines_by_width) {
      if (width < 2 || lines.size() <= most_lines) continue;
      most_lines = lines.size();
      best = shape_at(head, lines[0], delimiter);
    }
  }
  if (has_header) return best;
  for (Field& column : best.columns) {
    column = {column.place, "column " + std::to_string(column.place + 1)};
    best.titles[column.place] = column.name;
  }
  return best;
}

}  // namespace stackpipe::fields
