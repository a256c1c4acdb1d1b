// Works out a table's shape and the meaning of its columns from the header and the first rows.
#pragma once

#include <set>

#include "readers/fields/mapping.hpp"

namespace stackpipe::fields {

/// Where a table starts and what its columns are.
struct Shape {
  char delimiter;
  std::size_t header_line;
  std::vector<std::string> titles;  ///< As the header has them; without one, "column 1" and so on.
  std::vector<Field> columns;       ///< A title such as `Time (ms)` gives a name and a unit.

  /// Those that answer to a name, whatever its case and spacing, or to a number from 1.
  [[nodiscard]] std::vector<Field> called(std::string_view name) const;
};

/// What a column is usually called, by the option that names it.
const std::vector<std::string>& usual_names(const std::string& role);

/// The first header near the start that has one of `names`.
std::optional<Shape> shape_with_column(const Head& head, const std::vector<std::string>& names,
                                       std::string_view delimiters);

/// The shape that most of the first lines have, for a table whose header is no help.
Shape commonest_shape(const Head& head, std::string_view delimiters, bool has_header);

/// What each column means: as the options say, else by its name. Fails where that is in doubt, and tells the
/// user what it chose and left out.
Mapping map_columns(const Shape& shape, const std::vector<Row>& first_rows, const OpenRequest& request);

/// Whether the stacks start with the running function. Fails where the column's name says so and the rows do
/// not.
bool starts_with_leaf(const Layout& layout, const std::vector<Row>& rows, const OpenRequest& request);

using Names = std::set<std::string, std::less<>>;

/// What tells a total: the row's stack, or else its first cell.
inline std::string_view label_of(const Row& row, const Mapping& mapping) {
  const std::string_view stack = row[mapping.stack[0].place];
  return stack.empty() ? row[0] : stack;
}

/// The labels of the rows that hold the sum of the others.
Names names_of_totals(const Layout& layout, const std::vector<Row>& rows, const OpenRequest& request);

}  // namespace stackpipe::fields
