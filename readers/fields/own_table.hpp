#pragma once

// The CSV that the writer `table` makes. docs/formats.md describes it.

#include "core/component/reader.hpp"

namespace stackpipe::fields::own {

/// The columns of labels follow these, and then those of the metrics, the default first.
inline constexpr std::array<std::string_view, 5> first_columns{"stack", "function", "thread", "pid", "tid"};
inline constexpr std::string_view label_prefix = "label_";

/// Returns the delimiter, if the input starts with the header of such a table.
std::optional<char> delimiter_of(const Head& head);

OpenedInput open(const OpenRequest& request, char delimiter);

}  // namespace stackpipe::fields::own
