#pragma once

#include <functional>
#include <optional>

#include "core/component/batch.hpp"
#include "core/io/byte_source.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe {

struct JsonRecords {
  std::string_view mark;   ///< A quoted key that occurs once in each record.
  std::size_t offset = 0;  ///< Where the array starts in an enclosing object, whose rest is skipped.
  /// Called at the end of the input. Returns whether a missing last bracket is harmless.
  std::function<bool()> may_stay_open{};
  /// Whether the records of a second bare array go with those of the first. If not, the second is skipped.
  bool joins_arrays = true;
  /// Keys, with their quotes and colon, that are tallied wherever they occur in skipped text.
  std::vector<std::pair<std::string_view, Tally>> lost_keys{};
  std::optional<unsigned> jobs{};  ///< If set, items are parsed in bulk on this many threads.
  /// Optional. Gets the text, the parser's complaint and the line index of each item that is not JSON.
  std::function<void(std::string_view, const std::string&, std::uint64_t)> on_invalid{};
};

/// Passes each item of a JSON array to `take(value, text, line index)`. Reports items that are not JSON, a
/// cut-off end, and records that a broken one swallowed. Returns whether the array was closed.
bool read_json_records(ByteSource& input, const JsonRecords& records, const Limits& limits, Batch& out,
                       const std::function<void(const JsonValue&, std::string_view, std::uint64_t)>& take);

}  // namespace stackpipe
