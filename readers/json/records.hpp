#pragma once

#include <functional>

#include "core/component/batch.hpp"
#include "core/io/byte_source.hpp"
#include "readers/json/array_splitter.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe {

struct JsonRecords {
  std::string_view mark;   ///< A key, in its quotes, that each record has once.
  std::size_t offset = 0;  ///< Where the array starts, if it is inside an object, whose rest is passed over.
  /// Asked at the end: whether a missing last bracket is harmless.
  std::function<bool()> may_stay_open{};
  /// Whether the records of a second bare array go with those of the first. If not, it is passed over.
  bool joins_arrays = true;
  /// Keys, with their quotes and colon, that are counted where they stand in what is passed over.
  std::vector<std::pair<std::string_view, Tally>> lost_keys{};
  unsigned jobs = 1;
  /// If it is set, it gets the items that are parsed already, with their texts and line indexes.
  std::function<void(const JsonValue&, std::string_view, std::uint64_t)> take_parsed{};
};

/// Streams the items of a JSON array to `take(text, line index)`, which says whether the text was JSON, and
/// accounts for a cut-off end and for records that a broken one swallowed. Returns whether the array was
/// closed.
bool read_json_records(ByteSource& input, const JsonRecords& records, const Limits& limits, Batch& out,
                       const std::function<bool(std::string_view, std::uint64_t)>& take);

}  // namespace stackpipe
