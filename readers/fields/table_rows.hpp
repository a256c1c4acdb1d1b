#pragma once

#include <set>
#include <string>
#include <vector>

#include "readers/fields/mapping.hpp"

namespace stackpipe::fields {

// What the first rows of a table show, which its header does not.

/// Whether the stacks start with the running function. Fails where the column's name says so and the rows do
/// not.
bool starts_with_leaf(const Layout& layout, const std::vector<Row>& rows, const OpenRequest& request);

/// What tells a total: the row's stack, or else its first cell.
inline std::string_view label_of(const Row& row, const Mapping& mapping) {
  const std::string_view stack = row[mapping.stack[0].place];
  return stack.empty() ? row[0] : stack;
}

/// The labels of the rows that hold the sum of the others.
std::set<std::string, std::less<>> names_of_totals(const Layout& layout, const std::vector<Row>& rows,
                                                   const OpenRequest& request);

}  // namespace stackpipe::fields
