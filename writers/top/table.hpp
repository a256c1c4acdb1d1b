#pragma once

#include <string>
#include <vector>

#include "core/io/output.hpp"
#include "core/text/json.hpp"

namespace stackpipe::top {

struct Cell {
  std::string shown;    ///< For people: rounded, with its unit.
  std::string exact;    ///< For programs: a number, true or false, or a list in brackets.
  std::string place{};  ///< The file and line, shown to tell functions with the same name apart.
};

struct Column {
  std::string key;       ///< The key in CSV and JSON; empty for a column that only people see.
  std::string heading;   ///< Empty for a column that only programs see.
  bool is_name = false;  ///< The cells hold text from the profile, in `shown`.
  std::vector<Cell> cells{};
};

/// A report that is independent of its output format.
struct Table {
  std::vector<Column> columns;  ///< The first column is the function's name.
  Json::Members facts;          ///< About the whole profile, for JSON output.
  std::string title;
  std::vector<std::string> advice;
  std::vector<Table> details{};  ///< Further tables for people, such as a function's callers.
  bool is_listing = false;       ///< The names are lines of source code, which are cut at the end to fit.

  void add_row(std::vector<Cell> cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(std::move(cells[i]));
  }
};

/// Names are cut short to fit in `width` columns, unless that is 0.
void write_text(const Table& table, std::size_t width, Output& out);
void write_markdown(const Table& table, Output& out);
void write_csv(const Table& table, Output& out);
void write_json(const Table& table, Output& out);

}  // namespace stackpipe::top
