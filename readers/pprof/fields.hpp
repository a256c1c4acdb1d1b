// The field numbers of pprof's profile.proto, for the reader and the writer.
#pragma once

#include <cstdint>
#include <string_view>

namespace stackpipe::pprof {

enum class ProfileField : std::uint32_t {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string_table,
  drop_frames,
  keep_frames,
  time_nanos,
  duration_nanos,
  period_type,
  period,
  comment,
  default_sample_type,
  doc_url
};
enum class ValueTypeField : std::uint32_t { type = 1, unit };
enum class SampleField : std::uint32_t { location_id = 1, value, label };
enum class LabelField : std::uint32_t { key = 1, str, num, num_unit };
enum class MappingField : std::uint32_t {
  id = 1,
  memory_start,
  memory_limit,
  file_offset,
  filename,
  build_id,
  has_functions,
  has_filenames,
  has_line_numbers,
  has_inline_frames
};
enum class LocationField : std::uint32_t { id = 1, mapping_id, address, line };
enum class LineField : std::uint32_t { function_id = 1, line };
enum class FunctionField : std::uint32_t { id = 1, name, system_name, filename, start_line };

// Data that the format has no field for is stored in these labels. They have this meaning only in a profile
// with a comment that starts with `own_comment`.
inline constexpr std::string_view own_comment = "stackpipe ";
inline constexpr std::string_view thread_label = "thread_name";
inline constexpr std::string_view pid_label = "thread_pid";
inline constexpr std::string_view tid_label = "thread_tid";
inline constexpr std::string_view records_label = "merged_records";

}  // namespace stackpipe::pprof
