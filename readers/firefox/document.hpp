// The Firefox Profiler's processed format, which stores each table as one array per column.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/limits.hpp"
#include "core/model/metric.hpp"
#include "core/model/source.hpp"
#include "core/text/numbers.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"

namespace stackpipe::firefox {

inline constexpr std::int64_t millisecond = 1'000'000;

/// Represents JSON's null in a column.
inline constexpr std::int64_t null = INT64_MIN;

using Column = std::vector<std::int64_t>;

/// Returns an item of an optional column, or `null`, which is negative, if there is no such row.
inline std::int64_t item_at(const Column& column, std::int64_t row) {
  return row >= 0 && row < std::ssize(column) ? column[static_cast<std::size_t>(row)] : null;
}

/// The tables that stacks refer to. Each thread has its own set; from version 60, all threads share one.
struct Tables {
  std::vector<std::string> strings;
  Column stack_frame, stack_prefix, stack_prefix_offset;
  Column frame_function, frame_address, frame_library, frame_line, frame_inline_depth, frame_category;
  Column function_name, function_is_js, function_resource, function_file, function_source, function_line;
  Column frame_flags, function_flags;  ///< From versions 71 and 75, these say which other columns apply.
  Column resource_library, resource_name, resource_type;
  Column source_file;
};

struct ColumnPath {
  std::string_view path;
  Column Tables::*column;
};

/// The JSON path of each column, relative to a thread or to `shared`.
inline constexpr std::array column_paths{
    ColumnPath{"stackTable.frame", &Tables::stack_frame},
    ColumnPath{"stackTable.prefix", &Tables::stack_prefix},
    ColumnPath{"stackTable.prefixOffset", &Tables::stack_prefix_offset},
    ColumnPath{"frameTable.func", &Tables::frame_function},
    ColumnPath{"frameTable.address", &Tables::frame_address},
    ColumnPath{"frameTable.lib", &Tables::frame_library},
    ColumnPath{"frameTable.line", &Tables::frame_line},
    ColumnPath{"frameTable.inlineDepth", &Tables::frame_inline_depth},
    ColumnPath{"frameTable.category", &Tables::frame_category},
    ColumnPath{"frameTable.flags", &Tables::frame_flags},
    ColumnPath{"funcTable.flags", &Tables::function_flags},
    ColumnPath{"funcTable.name", &Tables::function_name},
    ColumnPath{"funcTable.isJS", &Tables::function_is_js},
    ColumnPath{"funcTable.resource", &Tables::function_resource},
    ColumnPath{"funcTable.fileName", &Tables::function_file},
    ColumnPath{"funcTable.source", &Tables::function_source},
    ColumnPath{"funcTable.lineNumber", &Tables::function_line},
    ColumnPath{"resourceTable.lib", &Tables::resource_library},
    ColumnPath{"resourceTable.name", &Tables::resource_name},
    ColumnPath{"resourceTable.type", &Tables::resource_type},
    ColumnPath{"sources.filename", &Tables::source_file},
};

struct Thread {
  std::string place;  ///< The path of its JSON object with a final dot, for errors.
  std::string name, process_name, pid, tid;
  std::string weight_type = "samples";
  std::int64_t length = null;
  Column stack, time, time_delta,
      cpu_delta;                ///< Times are in nanoseconds, and `cpu_delta` in thousandths of its unit.
  std::vector<Decimal> weight;  ///< Empty if each sample weighs 1.
  std::vector<Decimal> count;   ///< In our own files, the number of samples behind each weight.
  Tables tables;
};

struct Library {
  std::string path, debug_path;
  std::string code_id;      ///< On Linux, the build id.
  std::string breakpad_id;  ///< On Linux, made of the build id's first 16 bytes.
};

/// What the writer `firefox` notes in `meta.stackpipe`.
struct OwnDescription {
  Metric metric;
  Source source;
  bool lasts_its_weight = false;  ///< The samples are the stretches of a call log.
};

struct Document {
  std::optional<OwnDescription> own;
  std::int64_t version = null;
  Time interval = 0;
  std::string system, time_unit, cpu_unit;
  std::vector<std::string> categories;
  std::vector<Library> libraries;
  Tables shared;
  std::vector<Thread> threads;
  std::uint64_t markers = 0, counters = 0, allocations = 0;

  [[nodiscard]] const Tables& tables_of(const Thread& thread) const {
    return version >= 60 ? shared : thread.tables;
  }
  [[nodiscard]] const std::vector<std::string>& strings_of(const Tables& tables) const {
    return version >= 56 ? shared.strings : tables.strings;
  }
};

// These three read what the processed and the raw format have in common.
Library library_from(const JsonValue& library);
void read_description(JsonStream& json, Document& document, HeldBytes& held);
void read_identity(JsonStream& json, const std::string& path, Thread& thread);

/// Accepts the members in any order. Throws a RunError with the place if `text` is not valid JSON, or if a
/// numeric column holds something else.
Document parse_document(std::string_view text, const std::string& name, const Limits& limits);

/// Throws a RunError that names the bad item unless the version is known, each table's columns are equally
/// long, and each index is in range. Afterwards each thread has `time`, and each stack's `stack_prefix` is an
/// earlier stack or null. Items that a row's flags rule out are null.
void validate(Document& document, const std::string& name);

}  // namespace stackpipe::firefox
