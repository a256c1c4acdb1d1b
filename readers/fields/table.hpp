// Works out a table's shape and the meaning of its columns from the header and the first rows.
#pragma once

#include <set>

#include "readers/fields/mapping.hpp"

namespace stackpipe::fields {

/// Where a table starts and what its columns are.
struct Shape {
  char delimiter;
  std::size_t header_line;
  std::vector<std::string> titles;  ///< The header's titles, or "column 1" and so on without a header.
  std::vector<Field> columns;       ///< A title such as `Time (ms)` gives a name and a unit.

  /// Returns the columns that match `name`, ignoring case and spacing. `name` may also be a number from 1.
  [[nodiscard]] std::vector<Field> called(std::string_view name) const;
};

/// Returns the usual column names for a role, which is the name of an option such as `stack`.
const std::vector<std::string>& usual_names(const std::string& role);

/// Finds the first header near the start that has one of `names`.
std::optional<Shape> shape_with_column(const Head& head, const std::vector<std::string>& names,
                                       std::string_view delimiters);

/// Returns the shape that most of the first lines have, for a table whose header cannot be found by name.
Shape commonest_shape(const Head& head, std::string_view delimiters, bool has_header);

/// Gives each column its meaning, from the options or else from its name. Fails if that is ambiguous, and
/// tells the user which columns it chose and which it left out.
Mapping map_columns(const Shape& shape, const std::vector<Row>& first_rows, const OpenRequest& request);

/// Returns whether the stacks start with the running function. Fails if the column's name suggests that and
/// the rows do not settle it.
bool starts_with_leaf(const Layout& layout, const std::vector<Row>& rows, const OpenRequest& request);

using Names = std::set<std::string, std::less<>>;

/// Returns the text that identifies a total row: its stack, or its first cell if the stack is empty.
inline std::string_view label_of(const Row& row, const Mapping& mapping) {
  const std::string_view stack = row[mapping.stack[0].place];
  return stack.empty() ? row[0] : stack;
}

/// The labels of the rows that hold the sum of the others.
Names names_of_totals(const Layout& layout, const std::vector<Row>& rows, const OpenRequest& request);

}  // namespace stackpipe::fields
