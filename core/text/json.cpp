#include "core/text/json.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <utility>

#include "core/text/strings.hpp"

namespace stackpipe {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names the handler's functions.
class JsonParser::Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  using Kind = JsonValue::Kind;
  using Size = rapidjson::SizeType;

  explicit Builder(JsonParser& parser) : values_(parser.values_), open_(parser.open_) {}

  bool Null() { return add(Kind::null); }
  bool Bool(bool value) { return add(Kind::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, Size size, bool /*copy*/) { return add(Kind::number, {text, size}); }
  bool String(const char* text, Size size, bool /*copy*/) { return add(Kind::string, {text, size}); }
  bool StartArray() { return open(Kind::array); }
  bool StartObject() { return open(Kind::object); }
  bool EndArray(Size /*count*/) { return close(); }
  bool EndObject(Size /*count*/) { return close(); }

  bool Key(const char* text, Size size, bool /*copy*/) {
    key_ = {text, size};
    return true;
  }

 private:
  bool add(Kind kind, std::string_view text = {}) {
    values_.push_back({kind, std::exchange(key_, {}), text});
    return true;
  }

  bool open(Kind kind) {
    open_.push_back(values_.size());
    return add(kind);
  }

  bool close() {
    values_[open_.back()].extent = values_.size() - open_.back();
    open_.pop_back();
    return true;
  }

  std::vector<JsonValue>& values_;
  std::vector<std::size_t>& open_;
  std::string_view key_;
};
// NOLINTEND(readability-identifier-naming)

const JsonValue* JsonValue::find(std::string_view name) const {
  for (const JsonValue& member : *this) {
    if (member.key == name && member.kind != Kind::null) return &member;
  }
  return nullptr;
}

void replace_lone_surrogates(std::string& json) {
  const auto is_surrogate = [&](std::size_t at, std::string_view second_digits) {
    const std::string_view escape = std::string_view(json).substr(std::min(at, json.size()), 6);
    return escape.size() == 6 && (escape.starts_with("\\ud") || escape.starts_with("\\uD")) &&
           contains(second_digits, escape.substr(3, 1));
  };
  for (std::size_t at = json.find('\\'); at != npos; at = json.find('\\', at + 2)) {
    if (is_surrogate(at, "89abAB") && !is_surrogate(at + 6, "cdefCDEF")) json.replace(at, 6, "\\ufffd");
  }
}

const JsonValue* JsonParser::parse(std::string_view text) {
  copy_ = text;
  replace_lone_surrogates(copy_);
  values_.clear();
  open_.clear();
  Builder builder(*this);
  rapidjson::InsituStringStream stream(copy_.data());
  constexpr unsigned flags =
      rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  if (!result.IsError() && stream.Tell() == text.size()) return values_.data();
  std::string_view cause = result.IsError() ? rapidjson::GetParseError_En(result.Code()) : "a NUL byte";
  consume_suffix(cause, ".");
  complaint_ = "not valid JSON (" + to_lower(cause) + ')';
  return nullptr;
}

}  // namespace stackpipe
