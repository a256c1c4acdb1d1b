#pragma once

#include "readers/fields/table_shape.hpp"

namespace stackpipe::fields {

/// What each column means: as the options say, else by its name. Fails where that is in doubt, and tells the
/// user what it chose and left out.
Mapping map_columns(const Shape& shape, const std::vector<Row>& first_rows, const OpenRequest& request);

}  // namespace stackpipe::fields
