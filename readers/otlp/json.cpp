// Translates between OTLP's JSON and its protobuf, so that the reader and the writer each need only one of
// them.

#include "core/text/json.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <protozero/pbf_writer.hpp>
#include <span>

#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/json/parser.hpp"
#include "readers/otlp/schema.hpp"
#include "readers/shared/protobuf.hpp"

namespace stackpipe::otlp {
namespace {

enum class Type { index, signed64, unsigned64, fixed64, flag, real, text, id, message };

struct JsonField {
  std::string_view message;
  std::string_view name;
  std::uint32_t number;
  Type type;
  bool is_list = false;
  std::string_view child{};
};

// The fields that the reader or the writer uses.
constexpr auto json_fields = std::to_array<JsonField>({
    {"Data", "resourceProfiles", 1, Type::message, true, "ResourceProfiles"},
    {"Data", "dictionary", 2, Type::message, false, "Dictionary"},
    {"Dictionary", "mappingTable", 1, Type::message, true, "Mapping"},
    {"Dictionary", "locationTable", 2, Type::message, true, "Location"},
    {"Dictionary", "functionTable", 3, Type::message, true, "Function"},
    {"Dictionary", "linkTable", 4, Type::message, true, "Link"},
    {"Dictionary", "stringTable", 5, Type::text, true},
    {"Dictionary", "attributeTable", 6, Type::message, true, "Attribute"},
    {"Dictionary", "stackTable", 7, Type::message, true, "Stack"},
    {"ResourceProfiles", "resource", 1, Type::message, false, "Resource"},
    {"ResourceProfiles", "scopeProfiles", 2, Type::message, true, "ScopeProfiles"},
    {"Resource", "attributes", 1, Type::message, true, "KeyValue"},
    {"ScopeProfiles", "scope", 1, Type::message, false, "Scope"},
    {"ScopeProfiles", "profiles", 2, Type::message, true, "Profile"},
    {"Scope", "name", 1, Type::text},
    {"Scope", "version", 2, Type::text},
    {"Scope", "attributes", 3, Type::message, true, "KeyValue"},
    {"Profile", "sampleType", 1, Type::message, false, "ValueType"},
    {"Profile", "samples", 2, Type::message, true, "Sample"},
    {"Profile", "timeUnixNano", 3, Type::fixed64},
    {"Profile", "durationNano", 4, Type::unsigned64},
    {"Profile", "periodType", 5, Type::message, false, "ValueType"},
    {"Profile", "period", 6, Type::signed64},
    {"Profile", "attributeIndices", 11, Type::index, true},
    {"ValueType", "typeStrindex", 1, Type::index},
    {"ValueType", "unitStrindex", 2, Type::index},
    {"Sample", "stackIndex", 1, Type::index},
    {"Sample", "attributeIndices", 2, Type::index, true},
    {"Sample", "linkIndex", 3, Type::index},
    {"Sample", "values", 4, Type::signed64, true},
    {"Sample", "timestampsUnixNano", 5, Type::fixed64, true},
    {"Mapping", "memoryStart", 1, Type::unsigned64},
    {"Mapping", "memoryLimit", 2, Type::unsigned64},
    {"Mapping", "fileOffset", 3, Type::unsigned64},
    {"Mapping", "filenameStrindex", 4, Type::index},
    {"Mapping", "attributeIndices", 5, Type::index, true},
    {"Stack", "locationIndices", 1, Type::index, true},
    {"Location", "mappingIndex", 1, Type::index},
    {"Location", "address", 2, Type::unsigned64},
    {"Location", "lines", 3, Type::message, true, "Line"},
    {"Location", "attributeIndices", 4, Type::index, true},
    {"Line", "functionIndex", 1, Type::index},
    {"Line", "line", 2, Type::signed64},
    {"Function", "nameStrindex", 1, Type::index},
    {"Function", "systemNameStrindex", 2, Type::index},
    {"Function", "filenameStrindex", 3, Type::index},
    {"Function", "startLine", 4, Type::signed64},
    {"Link", "traceId", 1, Type::id},
    {"Link", "spanId", 2, Type::id},
    {"Attribute", "keyStrindex", 1, Type::index},
    {"Attribute", "value", 2, Type::message, false, "Any"},
    {"Attribute", "unitStrindex", 3, Type::index},
    {"KeyValue", "key", 1, Type::text},
    {"KeyValue", "value", 2, Type::message, false, "Any"},
    {"KeyValue", "keyStrindex", 3, Type::index},
    {"Any", "stringValue", 1, Type::text},
    {"Any", "boolValue", 2, Type::flag},
    {"Any", "intValue", 3, Type::signed64},
    {"Any", "doubleValue", 4, Type::real},
    {"Any", "arrayValue", 5, Type::message, false, "Array"},
    {"Any", "kvlistValue", 6, Type::message, false, "Map"},
    {"Any", "bytesValue", 7, Type::id},
    {"Any", "stringValueStrindex", 8, Type::index},
    {"Array", "values", 1, Type::message, true, "Any"},
    {"Map", "values", 1, Type::message, true, "KeyValue"},
});

std::span<const JsonField> fields_of(std::string_view message) {
  const auto* const first = std::ranges::find(json_fields, message, &JsonField::message);
  return {first, std::find_if(first, json_fields.end(),
                              [&](const JsonField& field) { return field.message != message; })};
}

/// Protobuf's own JSON also allows the names of the schema, such as `stack_index`.
bool is_named(std::string_view key, std::string_view name) {
  return key == name || (contains(key, "_") && to_lower(replaced(key, "_", "")) == to_lower(name));
}

/// OTLP spells ids in hex, and protobuf's own JSON in base64.
std::string bytes_of(std::string_view text, bool may_be_hex) {
  std::string bytes;
  if (may_be_hex && (text.size() == 16 || text.size() == 32) && is_hex(text))
    return boost::algorithm::unhex(std::string(text));
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t pending = 0, bits = 0; const char c : text.substr(0, text.find('='))) {
    pending = pending << 6 | (digits.find(c == '-' ? '+' : c == '_' ? '/' : c) & 63);
    if ((bits += 6) >= 8) bytes += static_cast<char>(pending >> (bits -= 8));
  }
  return bytes;
}

std::uint64_t number_of(const JsonValue& value, const JsonField& field) {
  const auto number = parse_decimal(value.text);
  if (!number || number->billionths % billion != 0 || number->billionths / billion > UINT64_MAX ||
      number->billionths / billion < INT64_MIN)
    throw Unreadable(
        fmt::format("is damaged: {} is {} and not a whole number", field.name, in_quotes(value.text)));
  return static_cast<std::uint64_t>(number->billionths / billion);
}

void encode_message(const JsonValue& json, std::string_view message, std::string& bytes);

/// Only an attribute's value nests, as far as the limit on JSON's depth
/// allows.
void encode_value(const JsonValue& value, const JsonField& field, std::string& bytes) {
  protozero::pbf_writer out(bytes);
  if (field.type == Type::message) {
    std::string child;
    encode_message(value, field.child, child);
    return out.add_message(field.number, child);
  }
  const std::string text(value.text);
  if (field.type == Type::text) return out.add_string(field.number, text);
  if (field.type == Type::id) return out.add_bytes(field.number, bytes_of(text, field.message == "Link"));
  if (field.type == Type::flag) return out.add_bool(field.number, text == "true");
  if (field.type == Type::real) return out.add_double(field.number, std::strtod(text.c_str(), nullptr));
  field.type == Type::fixed64 ? out.add_fixed64(field.number, number_of(value, field))
                              : out.add_uint64(field.number, number_of(value, field));
}

void encode_member(const JsonValue& member, const JsonField& field, std::string& bytes) {
  if (field.is_list != (member.kind == JsonValue::Kind::array))
    throw Unreadable(fmt::format("is damaged: {} {} a list", field.name, field.is_list ? "is not" : "is"));
  if (!field.is_list) {
    encode_value(member, field, bytes);
  } else if (field.type == Type::signed64) {
    // Values that are not packed would look like an earlier layout.
    protozero::pbf_writer out(bytes);
    protozero::packed_field_uint64 packed(out, field.number);
    for (const JsonValue& item : member) packed.add_element(number_of(item, field));
  } else {
    for (const JsonValue& item : member) encode_value(item, field, bytes);
  }
}

void encode_message(const JsonValue& json, std::string_view message, std::string& bytes) {
  if (message == "Profile" && (json.find("sample") != nullptr || json.find("profile") != nullptr))
    refuse_earlier_layout("a profile has the key 'sample' or 'profile'");
  if (json.kind != JsonValue::Kind::object)
    throw Unreadable(fmt::format("is damaged: a {} is no JSON object", message));
  for (const JsonField& field : fields_of(message)) {
    for (const JsonValue& member : json) {
      if (member.kind == JsonValue::Kind::null || !is_named(member.key, field.name)) continue;
      encode_member(member, field, bytes);
    }
  }
}

/// The writer's own messages nest only a few levels.
Json decoded(std::string_view bytes, std::string_view message) {
  const std::span<const JsonField> fields = fields_of(message);
  std::vector<Json::Items> values(fields.size());
  for (Message<std::uint32_t> in(bytes); in.next();) {
    const auto field = std::ranges::find(fields, in.field(), &JsonField::number);
    Json::Items& items = values.at(field - fields.begin());
    const auto add_number = [&](std::uint64_t number) {
      items.push_back(field->type == Type::index ? Json(number)
                      : field->type == Type::signed64
                          ? Json(std::to_string(static_cast<std::int64_t>(number)))
                          : Json(std::to_string(number)));
    };
    if (field->type == Type::message) {
      items.push_back(decoded(in.bytes(), field->child));
    } else if (field->type == Type::text) {
      items.emplace_back(in.bytes());
    } else if (field->type == Type::id) {
      items.emplace_back(boost::algorithm::hex_lower(std::string(in.bytes())));
    } else {
      field->type == Type::fixed64 ? in.fixed_numbers(add_number) : in.numbers(add_number);
    }
  }
  Json::Members members;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!values[i].empty())
      members.emplace_back(fields[i].name, fields[i].is_list ? Json::array(values[i]) : values[i].back());
  }
  return Json::object(members);
}

}  // namespace

std::string protobuf_of(const JsonValue& json) {
  std::string bytes;
  encode_message(json, "Data", bytes);
  return bytes;
}

std::string json_of(std::string_view protobuf) { return decoded(protobuf, "Data").text(); }

}  // namespace stackpipe::otlp
