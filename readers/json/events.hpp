// The RapidJSON handlers and settings that the JSON parsers share.
#pragma once

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "core/text/strings.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe {

/// These flags make RapidJSON parse without recursion, and keep numbers as text.
inline constexpr unsigned json_flags = rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;

/// Turns RapidJSON's events into calls of `add`, `open`, `close` and `take_key`. Only `open` can fail.
template <typename Handler>
class JsonEvents : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  using Kind = JsonValue::Kind;
  using Size = rapidjson::SizeType;

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  bool Null() { return scalar(Kind::null, ""); }
  bool Bool(bool value) { return scalar(Kind::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, Size size, bool /*copy*/) { return scalar(Kind::number, {text, size}); }
  bool String(const char* text, Size size, bool /*copy*/) { return scalar(Kind::string, {text, size}); }
  bool StartArray() { return handler().open(Kind::array); }
  bool StartObject() { return handler().open(Kind::object); }
  bool EndArray(Size count) { return EndObject(count); }
  bool EndObject(Size /*count*/) {
    handler().close();
    return true;
  }
  bool Key(const char* text, Size size, bool /*copy*/) {
    handler().take_key({text, size});
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  Handler& handler() { return static_cast<Handler&>(*this); }
  bool scalar(Kind kind, std::string_view text) {
    handler().add(kind, text);
    return true;
  }
};

/// A handler that builds the whole value, and stops at nesting deeper than `deepest`.
struct WholeValue : JsonEvents<WholeValue> {
  WholeValue(JsonBuilder& builder, std::size_t deepest) : builder(builder), deepest(deepest) {}

  void take_key(std::string_view key) const { builder.take_key(key); }
  void add(Kind kind, std::string_view text) const { builder.add(kind, text); }
  void close() const { builder.close(); }
  [[nodiscard]] bool open(Kind kind) const {
    builder.open(kind);
    return builder.depth() <= deepest;
  }

  JsonBuilder& builder;
  std::size_t deepest;
};

/// Why a parse stopped before the end of its text.
inline std::string cause_of(const rapidjson::ParseResult& result) {
  // RapidJSON calls a document empty if it starts with a closing bracket, too.
  if (result.Code() == rapidjson::kParseErrorDocumentEmpty) return "a value is missing";
  if (!result.IsError()) return "a NUL byte";
  std::string_view cause = rapidjson::GetParseError_En(result.Code());
  consume_suffix(cause, ".");
  return to_lower(cause);
}

}  // namespace stackpipe
