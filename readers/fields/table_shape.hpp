#pragma once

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

}  // namespace stackpipe::fields
