#include "writers/top/table.hpp"

#include <fmt/core.h>

#include <span>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "writers/shared/csv.hpp"
#include "writers/shared/markup.hpp"

namespace stackpipe::top {
namespace {

/// The columns that people see, with the function last, as it may be long.
std::vector<const Column*> shown_columns(const Table& table) {
  std::vector<const Column*> columns;
  for (const Column& column : table.columns) {
    if (!column.heading.empty()) columns.push_back(&column);
  }
  std::rotate(columns.begin(), columns.begin() + 1, columns.end());
  return columns;
}

/// Row 0 is the heading.
std::string shown(const Column& column, std::size_t row) {
  if (row == 0) return column.heading;
  const Cell& cell = column.cells[row - 1];
  return printable(cell.place.empty() ? cell.shown : fmt::format("{} ({})", cell.shown, cell.place));
}

std::string cut_to(const std::string& text, std::size_t width) {
  const std::size_t size = character_count(text);
  if (size <= width) return text;
  // The cut keeps more of the end, which is the most informative part of a long name.
  const std::size_t start = width / 4;
  return fmt::format("{}…{}", first_characters(text, start),
                     text.substr(first_characters(text, size - (width - start - 1)).size()));
}

}  // namespace

void write_text(const Table& table, std::size_t width, Output& out) {
  constexpr std::size_t narrowest_name = 12;
  constexpr std::size_t widest_thread = 24;
  const std::vector<const Column*> columns = shown_columns(table);
  std::vector<std::string> lines(columns.back()->cells.size() + 1);
  std::size_t used = 0;
  for (const Column* column : std::span(columns).first(columns.size() - 1)) {
    std::size_t widest = 0;
    for (std::size_t row = 0; row < lines.size(); ++row)
      widest = std::max(widest, character_count(shown(*column, row)));
    if (column->is_name && width > 0) widest = std::min(widest, widest_thread);
    if (width > 0 && used > 0 && used + widest + 2 + narrowest_name > width) continue;
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string text = cut_to(shown(*column, row), widest);
      const std::string padding(widest - character_count(text), ' ');
      lines[row] += (column->is_name ? text + padding : padding + text) + "  ";
    }
    used += widest + 2;
  }
  const std::size_t prose_width = width > 0 ? width : 100;
  out << wrap(printable(table.title), prose_width) << '\n';
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const std::size_t room = width == 0 ? npos : std::max(narrowest_name, width - std::min(width, used));
    const std::string name = shown(*columns.back(), row);
    out << trim_right(lines[row] +
                      (table.is_listing ? std::string(first_characters(name, room)) : cut_to(name, room)))
        << '\n';
  }
  for (const Table& part : table.details) write_text(part, width, out << '\n');
  for (const std::string& sentence : table.advice) out << '\n' << wrap(printable(sentence), prose_width);
}

void write_markdown(const Table& table, Output& out) {
  const std::vector<const Column*> columns = shown_columns(table);
  out << markdown_text(printable(table.title)) << "\n\n";
  for (std::size_t row = 0; row <= columns.back()->cells.size(); ++row) {
    for (const Column* column : columns) out << "| " << markdown_text(shown(*column, row)) << ' ';
    out << "|\n";
    if (row > 0) continue;
    for (const Column* column : columns) out << (column->is_name ? "|---" : "|--:");
    out << "|\n";
  }
  for (const Table& part : table.details) write_markdown(part, out << '\n');
  for (const std::string& sentence : table.advice) out << '\n' << markdown_text(printable(sentence)) << '\n';
}

void write_csv(const Table& table, Output& out) {
  for (std::size_t row = 0; row <= table.columns[0].cells.size(); ++row) {
    for (const Column& column : table.columns) {
      if (column.key.empty()) continue;
      if (&column != table.columns.data()) out << ',';
      const bool is_interval = column.key.ends_with("_ci95");
      if (row == 0) {
        out << (is_interval ? fmt::format("{0}_low,{0}_high", column.key) : column.key);
      } else if (const Cell& cell = column.cells[row - 1]; column.is_name) {
        out << csv_text(cell.shown);
      } else {
        out << (is_interval ? cell.exact.substr(1, cell.exact.size() - 2) : cell.exact);
      }
    }
    out << '\n';
  }
}

void write_json(const Table& table, Output& out) {
  Json::Items rows;
  for (std::size_t row = 0; row < table.columns[0].cells.size(); ++row) {
    Json::Members members;
    for (const Column& column : table.columns) {
      const Cell& cell = column.cells[row];
      if (!column.key.empty())
        members.emplace_back(column.key, column.is_name ? Json(cell.shown) : Json::verbatim(cell.exact));
    }
    rows.push_back(Json::object(members, Json::spaced));
  }
  Json::Members whole = table.facts;
  whole.emplace_back("functions",
                     rows.empty() ? Json::verbatim("[\n]") : Json::array(rows, {"\n  ", "\n  ", "\n", " "}));
  out << Json::object(whole, Json::spaced).text() << '\n';
}

}  // namespace stackpipe::top
