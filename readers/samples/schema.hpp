#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::samples {

/// What the records of a file mean: from its header, else from the first of them.
struct Schema {
  Contents contents;
  std::int64_t time_unit = billion;
  bool has_frequency = false;
  std::string header;  ///< As it stands in the file; empty if there is none.
  Limits limits;
};

Schema settle_schema(const OpenRequest& request, const std::vector<std::string>& first_records);

}  // namespace stackpipe::samples
