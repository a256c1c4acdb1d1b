#pragma once

#include <string>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::samples {

/// Describes how to read a file's records. It comes from the header, or else from the first records.
struct Schema {
  Contents contents;
  std::int64_t time_unit = billion;
  bool has_frequency = false;
  std::string header;  ///< The header's text, or empty if the file has no header.
  Limits limits;
};

Schema settle_schema(const OpenRequest& request, const std::vector<std::string>& first_records);

}  // namespace stackpipe::samples
