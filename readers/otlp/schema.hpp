#pragma once

// The field numbers of OpenTelemetry's profiles, as of opentelemetry-proto 1.10, and the attributes that have
// a meaning here.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace stackpipe {
struct JsonValue;
}

namespace stackpipe::otlp {

enum class DataField : std::uint32_t { resource_profiles = 1, dictionary };
enum class DictionaryField : std::uint32_t {
  mapping = 1,
  location,
  function,
  link,
  string,
  attribute,
  stack
};
enum class ResourceProfilesField : std::uint32_t { resource = 1, scope_profiles };
enum class ResourceField : std::uint32_t { attribute = 1 };
enum class ScopeProfilesField : std::uint32_t { scope = 1, profile };
enum class ScopeField : std::uint32_t { name = 1, version, attribute };
enum class ProfileField : std::uint32_t {
  sample_type = 1,
  sample,
  time,
  duration,
  period_type,
  period,
  attribute_indices = 11
};
enum class ValueTypeField : std::uint32_t { type = 1, unit };
enum class SampleField : std::uint32_t { stack = 1, attribute_indices, link, values, timestamps };
enum class MappingField : std::uint32_t { start = 1, limit, file_offset, filename, attribute_indices };
enum class LocationField : std::uint32_t { mapping = 1, address, line, attribute_indices };
enum class LineField : std::uint32_t { function = 1, line };
enum class FunctionField : std::uint32_t { name = 1, system_name, filename, start_line };
enum class LinkField : std::uint32_t { trace_id = 1, span_id };
enum class AttributeField : std::uint32_t { key_index = 1, value, unit_index };
enum class KeyValueField : std::uint32_t { key = 1, value, key_index };
enum class AnyField : std::uint32_t { text = 1, flag, integer, real, array, map, bytes, text_index };
/// The one field of a Stack, an ArrayValue and a KeyValueList.
enum class ListField : std::uint32_t { items = 1 };

inline constexpr std::string_view own_scope = "stackpipe";

// From OpenTelemetry's semantic conventions.
inline constexpr std::string_view thread_name_key = "thread.name";
inline constexpr std::string_view tid_key = "thread.id";
inline constexpr std::string_view pid_key = "process.pid";
inline constexpr std::string_view build_id_key = "process.executable.build_id.gnu";
inline constexpr std::string_view frame_type_key = "profile.frame.type";
inline constexpr std::string_view default_type_key = "pprof.scope.default_sample_type";
inline constexpr std::string_view type_order_key = "pprof.scope.sample_type_order";
inline constexpr std::string_view comment_key = "pprof.profile.comment";

/// How many records a sample stands for, if that is not 1 and no profile counts them.
inline constexpr std::string_view records_key = "stackpipe.records";

/// The labels that a sample's link to a span becomes.
inline constexpr std::string_view trace_label = "trace_id";
inline constexpr std::string_view span_label = "span_id";

/// Says what is wrong with a file, as the end of a sentence about it.
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void refuse_earlier_layout(std::string_view sign) {
  throw Unreadable(
      "has a layout of opentelemetry-proto 1.9 or earlier, which is incompatible with 1.10, or is damaged: " +
      std::string(sign) + "; export it with a current collector or SDK");
}

// A ProfilesData message in OTLP's JSON, and in protobuf.
std::string protobuf_of(const JsonValue& json);
std::string json_of(std::string_view protobuf);

}  // namespace stackpipe::otlp
